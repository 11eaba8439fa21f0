#include "main/daemon.hpp"

#include <unistd.h>

#include "commands/define.hpp"
#include "commands/logs.hpp"
#include "commands/task_view.hpp"
#include "http/commands.hpp"
#include "http/listener.hpp"
#include "http/routes.hpp"
#include "ledger/backups.hpp"
#include "ledger/tasks.hpp"
#include "main/address.hpp"
#include "main/service.hpp"
#include "scheduler/scheduler.hpp"

namespace drudge {
namespace {

constexpr Duration time_to_stop = 15s;

struct Serve : Listen {
  bool open = false;
};
BOOST_DESCRIBE_STRUCT(Serve, (Listen), (open))

std::string url_of(const std::string& host, int port) {
  const std::string name = host == "0.0.0.0" ? "127.0.0.1" : host == "::" ? "::1" : host;
  return fmt::format("http://{}:{}", contains(name, ":") && !name.starts_with('[') ? "[" + name + "]" : name,
                     port);
}

SchedulerEnd serve_at(Site& site, const Address& address, SchedulerOptions options,
                      const std::function<void(const DaemonRecord&)>& when_ready) {
  Scheduler scheduler{site, std::move(options)};
  DaemonRecord record;
  http::Routes routes{scheduler.loop(), site, record, scheduler.machine_settings()};
  http::Listener listener{scheduler.loop(), address.host, address.port, routes};
  record = scheduler.announce(
      {.url = url_of(address.host, listener.port()), .host = address.host, .port = listener.port()});
  when_ready(record);
  return scheduler.run();
}

struct Served {
  SchedulerEnd ended{};
};
BOOST_DESCRIBE_STRUCT(Served, (), (ended))

Served serve(Context& context, const Serve& given) {
  const Address address = address_of(given);
  context.find_project();
  context.caller().on_interrupt(
      "running agents go on, and no others start; to stop them, run: drudge stop --all");
  const auto show = [&](const LogLine& line) {
    if (line.level > LogLevel::debug) context.caller().progress(describe_log_line(line));
  };
  return {serve_at(context.site(), address, {.observer = show}, [&](const DaemonRecord& record) {
    if (given.open) return http::open_dashboard(context, *record.url);
    context.caller().progress({{"To log a browser in, run: drudge dashboard open", Tone::faint}});
  })};
}

struct DaemonView {
  bool running = false;
  std::optional<int> pid;
  std::optional<std::string> url;
  std::optional<std::string> version;
  std::optional<Instant> started_at;
  // Their agents run with or without it.
  std::vector<TaskId> under_way;
  fs::path log;
};
BOOST_DESCRIBE_STRUCT(DaemonView, (), (running, pid, url, version, started_at, under_way, log))

DaemonView view_of(const Site& site, const std::optional<DaemonRecord>& record) {
  DaemonView view{.under_way = tasks_in_pipeline(site.ledger), .log = log_files(site).front()};
  if (!record) return view;
  return {true, record->pid, record->url, record->version, record->started_at, view.under_way, view.log};
}

void render_daemon(Page& page, const DaemonView& view) {
  page.line(!view.running ? Cell{"The daemon is not running. Start it with: drudge daemon start"}
            : view.url    ? Cell{fmt::format("The daemon is running at {}", *view.url), Tone::good}
                          : Cell{"drudge work is running.", Tone::good});
  const bool is_older = view.version && view.version != DRUDGE_VERSION;
  page.fields(
      {{"  pid", view.pid ? std::to_string(*view.pid) : ""},
       {"  since", view.started_at ? local_time(*view.started_at) : ""},
       {"  version",
        {is_older ? *view.version + "; to run this one: drudge daemon restart" : "", Tone::attention}},
       {"  under way", ids_in_words(view.under_way)},
       {"  dashboard", view.url ? "drudge dashboard open" : ""},
       {"  log", view.running ? "drudge logs --follow" : ""}});
}

struct Started : DaemonView {
  bool already_running = false;
};
BOOST_DESCRIBE_STRUCT(Started, (DaemonView), (already_running))

// One that is still starting is waited for.
std::optional<DaemonRecord> find_ready_daemon(const Ledger& ledger) {
  const FileWatch watch;
  watch.watch_writes(ledger.writers_lock().parent_path());
  auto record = find_daemon(ledger);
  for (const Deadline deadline{time_to_stop}; record && record->pid == 0 && !deadline.passed();
       record = find_daemon(ledger))
    watch.wait(Deadline{50ms});
  return record;
}

// What the new process wrote before it closed its stdout.
json::Object detach(const Site& site, const Address& address) {
  const fs::path errors = log_files(site).front().replace_extension("stderr");
  make_private_directory(errors.parent_path());
  Pipe answer;
  spawn_internal(site, "serve", json::encode(address),
                 {nowhere, answer.write.get(), open_for_appending(errors).get()});
  answer.write.close();
  const std::string line = read_all(answer.read, "the daemon's answer", MiB);
  if (line.empty()) throw OutsideFailure{"the daemon died as it started", Hint{"see " + errors.string()}};
  return json::parse(line).as_object();
}

Reply start_at(Context& context, const Address& address, bool opens) {
  context.find_project();
  const Site& site = context.site();
  auto record = find_ready_daemon(site.ledger);
  json::Object answer = record ? json::Object{} : detach(site, address);
  const bool is_new = answer.contains("pid");
  // A refusal may mean that another start has won.
  record = is_new ? json::to<DaemonRecord>(answer) : find_ready_daemon(site.ledger);
  if (!record && answer.contains("error")) {
    const auto text = [&](const char* key) {
      return answer.contains(key) ? json::to<std::string>(answer[key]) : "";
    };
    throw Error{text("kind") == "Conflict"  ? ErrorKind::conflict
                : text("kind") == "adapter" ? ErrorKind::outside
                                            : ErrorKind::invalid,
                text("error"), Hint{text("hint")}};
  }
  if (!record || !record->url)
    throw Conflict{"drudge work is running on this ledger",
                   Hint{"wait for it, or end it with: drudge daemon stop"}};
  if (opens) http::open_dashboard(context, *record->url);
  return reply_with(Started{view_of(site, record), !is_new},
                    [](Page& page, const Started& started) { render_daemon(page, started); });
}

Reply start(Context& context, const Serve& given) { return start_at(context, address_of(given), given.open); }

Reply restart(Context& context, const Serve& given) {
  const auto old = find_ready_daemon(context.ledger());
  const Address address = address_of(given, old && old->url ? Address{old->host, old->port} : Address{});
  if (old && is_service(old->pid)) {
    if (given.host || given.port) {
      throw Conflict{"the daemon is a service, whose address is in its unit",
                     Hint{"give the address to: drudge service install"}};
    }
    restart_service(context.ledger());
    Reply reply = start_at(context, address, given.open);
    reply.data["already_running"] = false;
    return reply;
  }
  stop_daemon(context.ledger().file(), DaemonRequest::stop, Deadline{time_to_stop});
  return start_at(context, address, given.open);
}

struct Stop {
  bool drain = false;
};
BOOST_DESCRIBE_STRUCT(Stop, (), (drain))

struct Stopped : DaemonView {
  bool stopped = false;
};
BOOST_DESCRIBE_STRUCT(Stopped, (DaemonView), (stopped))

// `restore` needs the scheduler gone, so a ledger that cannot be read must not keep it from stopping.
Stopped stop_without_ledger(const fs::path& ledger_file) {
  return {{}, stop_daemon(ledger_file, DaemonRequest::stop, Deadline{time_to_stop})};
}

Stopped stop(Context& context, const Stop& given) try {
  const Site& site = context.site();
  const bool was_running = find_daemon(site.ledger).has_value();
  if (const auto tasks = tasks_in_pipeline(site.ledger); given.drain && was_running && !tasks.empty()) {
    context.caller().progress({"Waiting for " + ids_in_words(tasks)});
    context.caller().on_interrupt("the daemon still ends once no task is under way");
  }
  stop_daemon(site.ledger.file(), given.drain ? DaemonRequest::drain : DaemonRequest::stop,
              given.drain ? Deadline{} : Deadline{time_to_stop});
  return {view_of(site, std::nullopt), was_running};
} catch (const Error& error) {
  if (!is_damage(error)) throw;
  return stop_without_ledger(context.ledger_file());
}

void render_stopped(Page& page, const Stopped& result) {
  page.line(result.stopped ? "The daemon has stopped." : "The daemon was not running.");
  if (!result.under_way.empty())
    page.line(fmt::format("Still under way: {}. To end their agents too, run: drudge stop --all",
                          ids_in_words(result.under_way)));
}

Reply status(Context& context, const NoParameters&) {
  const DaemonView view = view_of(context.site(), find_ready_daemon(context.ledger()));
  Reply reply = reply_with(view, render_daemon);
  if (!view.running) reply.exit_code = 3;
  return reply;
}

Spec serving(std::string name, std::string help) {
  return {.name = std::move(name),
          .help = std::move(help),
          .effects = Effects::writes,
          .parameters = with_address({"open", "Open the dashboard in a browser, logged in"}),
          .local_only = true,
          .needs_sound_settings = true};
}

}  // namespace

void add_daemon(Commands& commands) {
  commands.push_back(
      define(serving("serve", "Run the scheduler, the dashboard and the HTTP API in the foreground"), serve,
             [](Page&, const Served&) {}));
  commands.push_back(define(
      serving("daemon start", "Run the scheduler, the dashboard and the HTTP API in the background"), start));
  commands.push_back(define({.name = "daemon stop",
                             .help = "End the scheduler; running agents go on",
                             .effects = Effects::writes,
                             .parameters = {{"drain", "First wait until no task is under way"}},
                             .local_only = true,
                             .survives_bad_settings = true},
                            stop, render_stopped));
  commands.push_back(define(
      serving("daemon restart", "End the scheduler and start it again, at the same address"), restart));
  commands.push_back(define({.name = "daemon status",
                             .help = "Say whether the scheduler is running; exit 3 if not",
                             .local_only = true,
                             .survives_bad_settings = true},
                            status));
}

void run_daemon(Site& site, const std::string& address) {
  const auto answer = [](const json::Value& value) {
    Fd{dup(STDOUT_FILENO)}.write_some(json::write(value));
    dup2(STDERR_FILENO, STDOUT_FILENO);
  };
  try {
    serve_at(site, json::decode<Address>(address), {},
             [&](const DaemonRecord& record) { answer(json::from(record)); });
  } catch (const std::exception& error) {
    answer(refusal(error).data);
  }
}

}  // namespace drudge
