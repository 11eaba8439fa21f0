// A scratch home and a scratch git repository, in which tests run the real program with an empty environment.
//
//   World world{"echo fixed > parser.txt", "[[repositories]]\nverify = ['test -f parser.txt']"};
//   CHECK(world.run("Fix the parser").state() == "REVIEW/awaiting_decision");
#pragma once

#include <functional>

#include "support/catch.hpp"
#include "util/process.hpp"

namespace drudge::testing {

// What a command printed.
struct Answer : Finished {
  // The value at a path such as "sessions/0/outcome": text as it is, and anything else as compact JSON.
  // Fails the test when there is no such key.
  std::string operator[](const std::string& path) const;
  bool has(const std::string& path) const;
  double number(const std::string& path) const;
  // One key of each item of a list, joined by spaces.
  std::string each(const std::string& list, const std::string& key) const;
  // "BLOCKED/question"
  std::string state() const;
};

// Fails the test if the condition does not come to hold within a minute and a half.
void wait_until(const std::function<bool()>& condition);
bool is_running(pid_t pid);
// Writes a file, with its folders. A script is made executable.
void put(const fs::path& file, const std::string& text);
// One key of a check in doctor's report.
std::string finding(const Answer& report, const std::string& name, const std::string& key = "detail");

class World {
 public:
  // The agent is a shell script, which finds its prompt in the file $PROMPT. It and the project's commands
  // may use $SCRATCH, and `hold NAME` waits until the test calls release(NAME). `settings` goes into
  // drudge.toml.
  explicit World(const std::string& agent = "echo \"$DRUDGE_TASK_ID\" > \"$DRUDGE_TASK_ID.txt\"",
                 const std::string& settings = "");
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  // Kills whatever is still running.
  ~World();

  fs::path scratch() const { return directory_.path(); }
  fs::path home() const { return scratch() / "home" / ".drudge"; }
  fs::path repository() const { return scratch() / "repo"; }
  fs::path workspace(int slot = 1) const;
  static fs::path program();

  // Takes a real agent's environment in place of its own.
  void adopt(const Environment& variables);
  void set_agent(const std::string& script) const;
  // Replaces drudge.toml, without committing it.
  void set_settings(const std::string& settings) const;
  // Adds to config.toml.
  void add_machine_settings(const std::string& settings) const;

  Answer drudge(const Strings& arguments, std::string_view input = {}) const;
  // The same, and it must exit 0.
  Answer ok(const Strings& arguments) const;
  // Starts drudge without waiting. Its output goes to the scratch file `name`.
  pid_t start(const Strings& arguments, const std::string& name = "background.out") const;
  // A shell command in `cwd` that must succeed. Returns its output, trimmed.
  std::string sh(const std::string& command) const;

  // Returns the new Task's id.
  std::string add(const std::string& title, const Strings& options = {}) const;
  Answer run(const std::string& title = "Do the work", const Strings& options = {}) const;
  // The same, and it must end in REVIEW.
  Answer finish(const std::string& title = "Do the work") const;
  // Adds a Task, and returns at its agent's first output.
  Answer launch(const std::string& title = "Do the work") const;
  Answer show(const std::string& task = "T-1") const { return ok({"task", "show", task}); }
  Answer accept(const std::string& task = "T-1") const { return drudge({"task", "decide", task, "accept"}); }
  // Waits until the Task is in this state, with no Session working.
  Answer wait_for_state(const std::string& state, const std::string& task = "T-1") const;
  // A file in the run directory of the Task's Session, counted from 0.
  std::string run_file(int session, const std::string& name, const std::string& task = "T-1") const;
  std::string sql(const std::string& statement) const;

  void release(const std::string& name) const;
  // Waits for a scratch file to end in a line break, and returns its content, trimmed.
  std::string wait_for_file(const std::string& name) const;
  // SIGKILL to every process of this World, as a power cut would.
  void kill_everything() const;

  Environment env;
  fs::path cwd;

 private:
  TemporaryDirectory directory_{"drudge-test"};
};

}  // namespace drudge::testing
