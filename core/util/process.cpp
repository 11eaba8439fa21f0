#include "util/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "util/error.hpp"
#include "util/linux.hpp"
#include "util/log.hpp"

namespace drudge {
namespace {

std::vector<char*> c_strings(const Strings& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

struct SpawnSettings {
  SpawnSettings() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};

void collect(Fd& from, std::string& into) {
  while (from) {
    const auto piece = from.read_some();
    if (!piece) return;
    if (piece->empty()) from.close();
    into += *piece;
  }
}

// SIGTERM comes first, so that a program such as git can remove its lock files.
void end_group(pid_t leader, const Fd& ended) {
  kill(-leader, SIGTERM);
  ended.wait_readable(Deadline{2s});
  kill(-leader, SIGKILL);
  wait_for(leader);
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name, const Environment& env) {
  const auto is_runnable = [](const fs::path& path) {
    return access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path);
  };
  if (contains(name, "/")) return is_runnable(name) ? std::optional{fs::absolute(name)} : std::nullopt;
  const auto path = env.find("PATH");
  for (const std::string& directory : split(path == env.end() ? "/usr/bin:/bin" : path->second, ':')) {
    if (const fs::path candidate = fs::path{directory} / name; is_runnable(candidate)) {
      return fs::absolute(candidate);
    }
  }
  return std::nullopt;
}

pid_t spawn(const Program& program, const std::vector<int>& descriptors) {
  const std::string& name = program.argv.at(0);
  const auto file = find_program(name, program.env);
  if (!file)
    throw OutsideFailure{fmt::format("cannot run {}: there is no such program", name), Hint{"install it"}};
  if (is_logged(LogLevel::debug)) log(LogLevel::debug, "running " + shell_words(program.argv));

  SpawnSettings settings;
  const int count = static_cast<int>(descriptors.size());
  // Each source is copied out of the way first, since its number may be another one's target.
  std::vector<Fd> copies;
  for (const int source : descriptors) {
    const int target = static_cast<int>(copies.size());
    if (source == nowhere) {
      posix_spawn_file_actions_addopen(&settings.actions, target, "/dev/null", O_RDWR, 0);
      copies.emplace_back();
      continue;
    }
    const Fd& copy = copies.emplace_back(fcntl(source, F_DUPFD_CLOEXEC, count));
    if (!copy) throw_system_error("run " + name);
    posix_spawn_file_actions_adddup2(&settings.actions, copy.get(), target);
  }
  posix_spawn_file_actions_addclosefrom_np(&settings.actions, count);
  if (!program.cwd.empty()) posix_spawn_file_actions_addchdir_np(&settings.actions, program.cwd.c_str());

  Strings variables;
  for (const auto& [key, value] : program.env) variables.push_back(fmt::format("{}={}", key, value));
  pid_t child = 0;
  errno = posix_spawn(&child, file->c_str(), &settings.actions, &settings.attributes,
                      c_strings(program.argv).data(), c_strings(variables).data());
  if (errno != 0) {
    throw_system_error(
        fmt::format("run {}{}", name, program.cwd.empty() ? "" : " in " + program.cwd.string()));
  }
  return child;
}

void become(const Strings& argv) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execv(argv.at(0).c_str(), c_strings(argv).data());
  throw_system_error("run " + argv[0]);
}

int exit_code_of(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

int wait_for(pid_t child) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) throw_system_error("wait for a child");
  return exit_code_of(status);
}

Finished run_program(const Program& program, Deadline deadline, std::string_view input) {
  Pipe in;
  Pipe out;
  Pipe err;
  const pid_t child = spawn(program, {in.read.get(), out.write.get(), err.write.get()});
  const Fd ended = watch_process(child);
  for (Fd* childs_end : {&in.read, &out.write, &err.write}) childs_end->close();
  for (const Fd* our_end : {&in.write, &out.read, &err.read}) our_end->make_nonblocking();

  Finished finished;
  for (bool running = true; running;) {
    if (input.empty()) in.write.close();
    std::array<pollfd, 4> watched{{{ended.get(), POLLIN, 0},
                                   {in.write.get(), POLLOUT, 0},
                                   {out.read.get(), POLLIN, 0},
                                   {err.read.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), deadline.milliseconds_left());
    running = watched[0].revents == 0;
    if (running && deadline.passed()) {
      end_group(child, ended);
      throw OutsideFailure{fmt::format("{} did not finish in time", clip(shell_words(program.argv), 200))};
    }
    if (watched[1].revents != 0) input.remove_prefix(in.write.write_some(input).value_or(input.size()));
    collect(out.read, finished.out);
    collect(err.read, finished.err);
  }
  finished.exit_code = wait_for(child);
  return finished;
}

}  // namespace drudge
