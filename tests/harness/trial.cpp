#include "harness/trial.hpp"

#include <fcntl.h>
#include <poll.h>

#include "support/harness_run.hpp"
#include "util/error.hpp"
#include "util/linux.hpp"

namespace drudge::testing {
namespace {

constexpr Duration longest_run = 90s;
constexpr int poll_milliseconds = 50;
// Marks the agent's processes, which start their own groups.
constexpr const char* marker = "DRUDGE_TRIAL";

}  // namespace

Trial::Trial(const std::string& cli, const std::vector<Turn>& script, const Options& options)
    : agent{cli, script}, harness{load_harness(cli, options)} {
  // As in drudge, a vendor's variable gets through only if the harness declares it.
  Strings variables = harness.describe().variables;
  variables.insert(variables.end(), {"HOME", "TMPDIR", "PATH", "SHELL", "LANG"});
  request = {.program = agent.program(),
             .prompt = "Do the work.",
             .workspace = root_.path(),
             .scratch = root_.path() / "scratch",
             .env = overlay(select(agent.environment(), variables), {{marker, root_.path()}})};
  shell(
      "mkdir scratch && git init -q --bare remote && git init -q repository && cd repository && "
      "git commit -q --allow-empty -m Start && git remote add origin \"$PWD/../remote\"");
  enter_worktree("first");
}

void Trial::enter_worktree(const std::string& name) {
  const fs::path git = root_.path() / "repository/.git";
  shell(shell_words({"git", "-C", git.parent_path(), "worktree", "add", "-q", "../" + name}));
  request.workspace = root_.path() / name;
  request.git_dirs = {git, git / "worktrees" / name};
}

std::string Trial::shell(const std::string& command) const {
  const Finished done = run_program({{"sh", "-c", command}, request.workspace, request.env}, Deadline{30s});
  if (!done.ok()) throw OutsideFailure{command + ": " + done.err};
  return std::string{trim(done.out)};
}

Transcript Trial::run(const std::function<bool(const Transcript&)>& is_enough) const {
  HarnessRun run{harness, request};
  const TemporaryDirectory streams{"drudge-streams"};
  const fs::path in = streams.path() / "in";
  const fs::path out = streams.path() / "out";
  const fs::path err = streams.path() / "err";
  write_file(in, run.input());
  const pid_t child = spawn(run.program(), {open_file(in, O_RDONLY).get(), open_for_appending(out).get(),
                                            open_for_appending(err).get()});
  const Fd ended = watch_process(child);

  Transcript transcript{.prices = harness.describe().prices};
  const auto read_on = [&](const fs::path& file, Channel channel, std::int64_t& offset) {
    offset =
        read_lines(file, offset, [&](std::string_view line) { transcript.add(run.read(channel, line)); });
  };
  std::int64_t out_offset = 0;
  std::int64_t err_offset = 0;
  const Deadline deadline{longest_run};
  for (bool running = true; running;) {
    pollfd watched{ended.get(), POLLIN, 0};
    running = poll(&watched, 1, poll_milliseconds) <= 0;
    read_on(out, Channel::out, out_offset);
    read_on(err, Channel::err, err_offset);
    if (running && run.polls()) transcript.add(run.poll());
    if (!running || deadline.passed() || transcript.asks_to_stop() || (is_enough && is_enough(transcript))) {
      kill_processes_with_variable(marker, request.env.at(marker));
    }
  }
  transcript.exit_code = wait_for(child);
  if (deadline.passed())
    throw OutsideFailure{"the agent did not end:\n" + transcript.text() + read_file(err)};
  transcript.add(run.finish(transcript.exit_code));
  return transcript;
}

}  // namespace drudge::testing
