// bubblewrap as a sandbox. What lasts is its folders: each command gets new namespaces over the same mounts.
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "common/sandboxing.hpp"
#include "common/text.hpp"
#include "sandboxes/bwrap/toolchains.hpp"

namespace {
using namespace drudge::bwrap;
using namespace drudge::common;
using namespace drudge::sdk;

// Every process inside carries the sandbox's name in this variable.
constexpr const char* mark = "DRUDGE_SANDBOX";
constexpr const char* no_nesting = "--disable-userns";
constexpr const char* namespace_hint =
    "bubblewrap needs user namespaces; see whether sysctl or AppArmor forbids them to ordinary users";

std::string program_of(View request) {
  const std::string name{request["options"]["program"].text()};
  const fs::path found = find_program(name);
  if (found.empty()) throw Failure{name + " is not installed", "install the package bubblewrap"};
  return found;
}

// Holds the flags that this bubblewrap has and an older one lacks.
fs::path record_of(View request) { return fs::path{request["state"].text()} / "flags"; }

std::string newer_flags(Call& call, View request) {
  return contains(run(call, {program_of(request), "--help"}).out, no_nesting) ? no_nesting : "";
}

std::vector<fs::path> hidden_paths(View request) {
  const Strings texts = request["hidden"].texts();
  return {texts.begin(), texts.end()};
}

std::vector<Mount> all_mounts(View request, Visitor visitor) {
  std::vector<Mount> mounts;
  std::vector<fs::path> programs;
  for (Mount& mount : mounts_of(request, visitor)) {
    mount.purpose == "program" ? void(programs.push_back(mount.source)) : mounts.push_back(std::move(mount));
  }
  for (const fs::path& path : toolchain_paths(programs, hidden_paths(request))) {
    if (std::ranges::count(mounts, path, &Mount::target) == 0) mounts.push_back({path, path});
  }
  sort_by_target(mounts);
  return mounts;
}

void add_system(Strings& argv, View request, bool has_network) {
  for (const fs::path& folder : system_folders()) {
    if (fs::is_symlink(folder)) {
      append(argv, {"--symlink", fs::read_symlink(folder), folder});
    } else if (fs::exists(folder)) {
      append(argv, {"--ro-bind", folder, folder});
    }
  }
  std::vector<fs::path> covered = hidden_paths(request);
  // Root owns these, and so needs no capability to read them.
  if (geteuid() == 0) {
    covered.insert(covered.end(), {"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh",
                                   "/etc/ssl/private"});
  }
  for (const fs::path& path : covered) {
    const auto holds = [&](const fs::path& folder) { return is_within(path, folder); };
    if (!std::ranges::any_of(system_folders(), holds) || !fs::exists(path)) continue;
    append(argv, fs::is_directory(path) ? Strings{"--tmpfs", path} : Strings{"--ro-bind", "/dev/null", path});
  }
  if (has_network && fs::is_symlink("/etc/resolv.conf")) {
    const fs::path resolver = ("/etc" / fs::read_symlink("/etc/resolv.conf")).lexically_normal();
    append(argv, {"--ro-bind-try", resolver, resolver});
  }
  append(argv, {"--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"});
}

// Up to the command.
Strings entrance(const std::string& program, View request, const std::vector<Mount>& mounts,
                 std::string_view network, const std::string& flags) {
  Strings argv{program, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop",
               "ALL"};
  if (!flags.empty()) argv.push_back(flags);
  if (network == "open") argv.emplace_back("--share-net");
  add_system(argv, request, network == "open");
  for (const Mount& mount : mounts)
    append(argv, {mount.writable ? "--bind" : "--ro-bind", mount.source, mount.target});
  append(argv, {"--remount-ro", "/", "--setenv", mark, std::string{request["name"].text()}});
  return argv;
}

// For a sandbox that a person enters by hand, from a shell full of variables.
Strings staged_entrance(const std::string& program, View request, const std::vector<Mount>& mounts,
                        const std::string& flags) {
  Strings argv = entrance(program, request, mounts, request["network"].text(), flags);
  argv.insert(argv.begin() + 1, {"--clearenv", "--setenv", "PATH", variable("PATH")});
  for (const auto& entry : request["environment"].members())
    append(argv, {"--setenv", entry.key(), std::string{View{entry.value()}.text()}});
  append(argv, {"--chdir", std::string{request["workspace"].text()}, "--"});
  return argv;
}

std::vector<pid_t> processes_inside(View request) {
  const std::string entry = std::string{mark} + "=" + std::string{request["name"].text()} + '\0';
  std::vector<pid_t> found;
  for (const auto& process : fs::directory_iterator{"/proc"}) {
    const auto pid = static_cast<pid_t>(std::strtol(process.path().filename().c_str(), nullptr, 10));
    if (pid > 0 && pid != getpid() && contains(read_file(process.path() / "environ"), entry))
      found.push_back(pid);
  }
  return found;
}

struct Bubblewrap {
  static constexpr const char* options =
      R"({"program": {"type": "text", "default": "bwrap", "help": "The program's name or path"}})";

  static Object describe(Call&, View) {
    return {{"isolated", true}, {"networks", to_array({"model", "none", "open"})}, {"rank", 10}};
  }

  static Object probe(Call& call, View request) {
    const std::string program = program_of(request);
    Strings argv = entrance(program, request, {}, "none", newer_flags(call, request));
    append(argv, {"--", "/bin/sh", "-c", ":"});
    must_run(call, argv, "start a sandbox", namespace_hint);
    return {{"version", trim(run(call, {program, "--version"}).out)}, {"limits", Array{}}};
  }

  static Object plan(Call& call, View request) {
    const std::vector<Mount> mounts = all_mounts(request, Visitor::agent);
    Strings argv = staged_entrance(program_of(request), request, mounts, newer_flags(call, request));
    argv.emplace_back("sh");
    std::vector<Mount> shown = mounts;
    for (const fs::path& folder : system_folders()) {
      if (fs::exists(folder)) shown.push_back({folder, folder});
    }
    return {{"argv", to_array(argv)}, {"boundary", boundary(shown, request["network"].text())}};
  }

  static Object create(Call& call, View request) {
    const std::string flags = newer_flags(call, request);
    const std::vector<Mount> mounts = all_mounts(request, Visitor::project);
    make_mount_points(mounts);
    Strings argv = staged_entrance(program_of(request), request, mounts, flags);
    append(argv, {"/bin/sh", "-c", ":"});
    must_run(call, argv, "start the sandbox", namespace_hint);
    write_file(record_of(request), flags);
    return {{"id", request["name"].text()}};
  }

  static Object inspect(Call&, View request) {
    const bool is_made =
        fs::exists(record_of(request)) && !find_program(request["options"]["program"].text()).empty();
    return {{"health", is_made ? "usable" : "gone"}};
  }

  static Object wrap(Call&, View request) {
    const View command = request["command"];
    const std::vector<Mount> mounts =
        all_mounts(request, request["for_agent"].flag() ? Visitor::agent : Visitor::project);
    if (!request["dry_run"].flag()) make_mount_points(mounts);
    Strings argv = entrance(program_of(request), request, mounts, request["command_network"].text(),
                            read_file(record_of(request)));
    append(argv, {"--chdir", std::string{command["cwd"].text()}, "--"});
    append(argv, command["argv"].texts());
    Object env = command["env"].members();
    env["PATH"] = variable("PATH");
    return {{"argv", to_array(argv)}, {"cwd", "/"}, {"env", env}};
  }

  // When a command ends, its namespace ends all that it started, with this mark or without.
  static Object kill(Call&, View request) {
    std::vector<pid_t> left = processes_inside(request);
    for (const pid_t pid : left) ::kill(pid, SIGTERM);
    for (int turn = 0; turn < 100 && !left.empty(); ++turn, left = processes_inside(request))
      poll(nullptr, 0, 20);
    for (const pid_t pid : left) ::kill(pid, SIGKILL);
    return {};
  }

  static Object destroy(Call& call, View request) {
    kill(call, request);
    return {{"removed", fs::remove(record_of(request))}};
  }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = sandbox<Bubblewrap>("bwrap", DRUDGE_VERSION);
