#include "main/service.hpp"

#include "commands/define.hpp"
#include "main/address.hpp"
#include "session/daemon_record.hpp"
#include "util/linux.hpp"
#include "util/process.hpp"

namespace drudge {
namespace {

constexpr const char* unit_name = "drudge.service";
constexpr std::string_view first_words = "# Written by `drudge service install`.";
constexpr Duration patience = 1min;

constexpr std::string_view unit_template = R"({{first_words}} To change it, run: systemctl --user edit drudge
[Unit]
Description=drudge: scheduler, dashboard and HTTP API
Documentation=man:drudge(1)

[Service]
Type=exec
ExecStart={{command}}
WorkingDirectory=/
{{environment}}Restart=on-failure
RestartSec=10
# Supervisors and their agents outlive the scheduler, and the next one takes them up.
KillMode=process
# An agent that runs out of memory ends only its own Session.
OOMPolicy=continue

[Install]
WantedBy=default.target
)";

fs::path unit_file() {
  return expand_home(variable("XDG_CONFIG_HOME").value_or("~/.config")) / "systemd/user" / unit_name;
}

// One word of a unit file, in which systemd expands no specifier.
std::string unit_word(std::string_view word) {
  std::string text;
  for (const char character : word) {
    if (character == '\\' || character == '"') text += '\\';
    if (character == '%') text += '%';
    const auto code = static_cast<unsigned char>(character);
    text += code < ' ' ? fmt::format("\\x{:02x}", code) : std::string(1, character);
  }
  return '"' + text + '"';
}

std::string unit_text(Context& context, const Address& address, bool allows_remote) {
  Environment variables = select(current_environment(), {"PATH"});
  variables["DRUDGE_HOME"] = context.home();
  variables["DRUDGE_DB"] = context.ledger_file();
  Strings folders;
  for (const std::string& folder : split(variable("DRUDGE_PLUGIN_PATH").value_or(""), ':')) {
    if (!folder.empty()) folders.push_back(fs::absolute(folder));
  }
  if (!folders.empty()) variables["DRUDGE_PLUGIN_PATH"] = join(folders, ":");
  std::string environment;
  for (const auto& [name, value] : variables)
    environment += fmt::format("Environment={}\n", unit_word(fmt::format("{}={}", name, value)));
  // The colon keeps a dollar sign from naming a variable.
  const std::string command =
      fmt::format("{} serve --text --host {} --port {}{}", unit_word(":" + own_program().string()),
                  unit_word(address.host), address.port, allows_remote ? " --allow-remote" : "");
  return fill_template(
      unit_template,
      {{"first_words", std::string{first_words}}, {"command", command}, {"environment", environment}});
}

// Throws Conflict when the file is someone else's.
bool has_unit() {
  const fs::path file = unit_file();
  if (!fs::exists(file)) return false;
  if (read_text_file(file, MiB).starts_with(first_words)) return true;
  throw Conflict{fmt::format("{} was not written by drudge", file.string()),
                 Hint{"move it away, or manage it with systemctl --user"}};
}

Finished ask_systemd(Strings arguments) {
  arguments.insert(arguments.begin(), {"systemctl", "--user"});
  return run_program({arguments, "/", current_environment()}, Deadline{2 * patience});
}

std::string systemctl(const Strings& arguments) {
  const Finished finished = ask_systemd(arguments);
  if (finished.ok()) return std::string{trim(finished.out)};
  throw OutsideFailure{
      fmt::format("systemctl --user {} failed: {}", join(arguments, " "), trim(finished.err)),
      Hint{"see: systemctl --user status drudge"}};
}

// Why the user's systemd cannot be reached, if it cannot.
std::optional<std::string> absence_of_systemd() {
  if (!find_program("systemctl", current_environment())) return "there is no systemctl";
  const Finished finished = ask_systemd({"show", "--property=Version"});
  return finished.ok() ? std::nullopt : std::optional{first_line(finished.err)};
}

// "0" while it has no process.
std::string service_pid() { return systemctl({"show", "--property=MainPID", "--value", unit_name}); }

struct Install : Listen {
  bool dry_run = false;
};
BOOST_DESCRIBE_STRUCT(Install, (Listen), (dry_run))

struct Installed {
  fs::path path;
  std::string unit;
  bool running = false;
  std::optional<std::string> url;
  // Why the unit is written and not started.
  std::optional<std::string> problem;

  int exit_code() const { return problem ? 3 : 0; }
};
BOOST_DESCRIBE_STRUCT(Installed, (), (path, unit, running, url, problem))

Installed install(Context& context, const Install& given) {
  const auto old = fs::exists(context.ledger_file()) ? find_daemon(context.ledger()) : std::nullopt;
  const Address address = address_of(given);
  Installed result{unit_file(), unit_text(context, address, given.allow_remote)};
  if (given.dry_run) return result;
  if (old && !old->url)
    throw Conflict{"drudge work is running on this ledger",
                   Hint{"wait for it, or end it with: drudge daemon stop"}};
  has_unit();
  context.find_project();
  fs::create_directories(result.path.parent_path());
  replace_file(result.path, result.unit);
  result.problem = absence_of_systemd();
  if (result.problem) return result;
  systemctl({"daemon-reload"});
  systemctl({"enable", unit_name});
  stop_daemon(context.ledger().file(), DaemonRequest::stop, Deadline{patience});
  restart_service(context.ledger());
  result.running = true;
  result.url = find_daemon(context.ledger()).value_or(DaemonRecord{}).url;
  return result;
}

void render_installed(Page& page, const Installed& result) {
  if (!result.running && !result.problem) return page.content(result.unit);
  page.line("Wrote " + result.path.string());
  if (result.problem) {
    page.line(Cell{"It is not started, since your systemd cannot be reached: " + *result.problem, Tone::bad});
    page.line("Run this again in a login session, or do without systemd: drudge daemon start");
    return;
  }
  page.line(
      Cell{fmt::format("The daemon is running at {}, and starts when you log in.", result.url.value_or("")),
           Tone::good});
  page.line("To keep it and its agents running while you are logged out, run: loginctl enable-linger");
}

struct Uninstalled {
  fs::path path;
  bool removed = false;
  // Why a service that may be running was not stopped.
  std::optional<std::string> problem;
};
BOOST_DESCRIBE_STRUCT(Uninstalled, (), (path, removed, problem))

Uninstalled uninstall(Context&, const NoParameters&) {
  Uninstalled result{unit_file(), has_unit()};
  if (!result.removed) return result;
  result.problem = absence_of_systemd();
  if (!result.problem) systemctl({"disable", "--now", unit_name});
  fs::remove(result.path.parent_path() / "default.target.wants" / unit_name);
  fs::remove(result.path);
  if (!result.problem) systemctl({"daemon-reload"});
  return result;
}

void render_uninstalled(Page& page, const Uninstalled& result) {
  if (!result.removed) return page.line("The service was not installed.");
  page.line("Removed " + result.path.string());
  page.line(result.problem
                ? fmt::format("Your systemd cannot be reached ({}). If the daemon runs, end it with: drudge "
                              "daemon stop",
                              *result.problem)
                : "The daemon has stopped. Running agents go on; to end them too, run: drudge stop --all");
}

}  // namespace

bool is_service(int pid) {
  return fs::exists(unit_file()) && !absence_of_systemd() && service_pid() == std::to_string(pid);
}

void restart_service(const Ledger& ledger) {
  const FileWatch watch;
  watch.watch_writes(ledger.writers_lock().parent_path());
  systemctl({"restart", unit_name});
  for (const Deadline deadline{patience}; !deadline.passed(); watch.wait(Deadline{200ms})) {
    const std::string pid = service_pid();
    if (pid == "0") break;
    if (const auto daemon = find_daemon(ledger); daemon && std::to_string(daemon->pid) == pid) return;
  }
  throw OutsideFailure{"the service did not start; systemd goes on trying",
                       Hint{"see why with: journalctl --user --unit drudge, or by running: drudge serve"}};
}

void add_service(Commands& commands) {
  commands.push_back(define({.name = "service install",
                             .help = "Have systemd run the daemon for you, now and at each login",
                             .effects = Effects::writes,
                             .parameters = with_address({"dry_run", "Only show the unit"}),
                             .local_only = true,
                             .needs_sound_settings = true},
                            install, render_installed));
  commands.push_back(define({.name = "service uninstall",
                             .help = "Stop the daemon's service and remove it; running agents go on",
                             .effects = Effects::writes,
                             .local_only = true,
                             .survives_bad_settings = true},
                            uninstall, render_uninstalled));
}

}  // namespace drudge
