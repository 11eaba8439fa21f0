// Runs one check in a process of its own.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "plugin/check/suite.hpp"
#include "plugin/file_name.hpp"
#include "util/json_codec.hpp"
#include "util/linux.hpp"
#include "util/secrets.hpp"

namespace drudge::conformance {
namespace {

Checked attempt(const Check& check, const Given& given, const fs::path& scratch) try {
  const Trial trial{given, Plugin{plugin_file_at(given.file)}, scratch / "work", scratch / "place"};
  fs::create_directory(trial.folder);
  return {check.name, Verdict::passed, check.run(trial)};
} catch (const Skipped& skipped) {
  return {check.name, Verdict::skipped, skipped.what()};
} catch (const std::exception& error) {
  return {check.name, Verdict::failed, full_text(error)};
}

[[noreturn]] void run_as_child(const Check& check, const Given& given, const fs::path& scratch) try {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(SIGINT, SIG_DFL);
  const Fd output = open_for_appending(scratch / "output");
  dup2(open_file("/dev/null", O_RDONLY).get(), STDIN_FILENO);
  dup2(output.get(), STDOUT_FILENO);
  dup2(output.get(), STDERR_FILENO);
  write_file(scratch / "result", json::encode(attempt(check, given, scratch)));
  _exit(0);
} catch (...) {
  // Nothing may unwind into the parent's code.
  std::terminate();
}

// How it ended, in case it has left no result.
std::string await(pid_t child, Duration timeout) {
  const bool is_late = !wait_for_end(child, Deadline{timeout});
  if (is_late) kill(child, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (is_late) return fmt::format("it did not return within {} (--timeout)", format_duration(timeout));
  return WIFSIGNALED(status) ? fmt::format("it crashed ({})", strsignal(WTERMSIG(status)))
                             : fmt::format("it ended its process, with code {}", WEXITSTATUS(status));
}

}  // namespace

Checked run_apart(const Check& check, const Given& given) {
  const TemporaryDirectory directory{"drudge-check"};
  const fs::path& scratch = directory.path();
  become_subreaper();
  const pid_t child = fork();
  if (child < 0) throw_system_error("start a check");
  if (child == 0) run_as_child(check, given, scratch);
  Checked checked{check.name, Verdict::failed, await(child, given.timeout)};
  end_descendants(500ms);
  if (const std::string result = read_tail(scratch / "result", 64 * MiB); !result.empty()) {
    checked = json::decode<Checked>(result);
  } else if (const std::string said = read_tail(scratch / "output", 500); !trim(said).empty()) {
    checked.detail += fmt::format(", after it printed: {}", trim(to_utf8(said)));
  }
  if (const std::string place = read_tail(scratch / "place", KiB);
      checked.result == Verdict::failed && !place.empty())
    checked.detail = fmt::format("{}: {}", place, checked.detail);
  checked.detail = clip(mask_known_secrets(checked.detail), 2 * KiB);
  return checked;
}

}  // namespace drudge::conformance
