// A World whose repository is on a forge.
#pragma once

#include "support/scheduling.hpp"
#include "support/test_forge.hpp"

namespace drudge::testing {

// Each Session adds a line to the Task's own file, so that every round of work is a new head.
inline const std::string adds_a_line =
    R"(echo working; echo "$DRUDGE_SESSION_KIND" >> "$DRUDGE_TASK_ID.txt"; )";

class Hosted : public World {
 public:
  // `settings` are dotted keys, or tables. The grace for a first check is an hour unless they set it.
  explicit Hosted(const std::string& kind, const std::string& agent = adds_a_line,
                  const std::string& settings = "");
  ~Hosted();

  void change_settings(const std::string& settings) const;
  Answer sync() const { return ok({"forge", "sync"}); }
  // Syncs until the Task is in this state with no Session working, and has been shown so.
  Answer sync_until(const std::string& state, const std::string& task = "T-1") const;
  void sync_until_true(const std::function<bool()>& condition) const;

  // Returns its number.
  int open_labelled(const std::string& title = "Fix the parser", const std::string& body = "") const;
  // Runs a Task, which is added if there is none, until its pull request is open and waits for checks.
  Seen open_pull(const std::string& task = "T-1") const;
  // Waits until the pull request has the Task's head, after the Task's Sessions have ended.
  Seen pull_at_head(const std::string& task = "T-1") const;
  Seen issue(std::size_t index = 0) const { return forge.issues().at(index); }
  Seen pull(std::size_t index = 0) const { return forge.pulls().at(index); }
  void pass(const Seen& pull) const { forge.check(pull.head, "ci", "passed"); }

  // A shell command in a clone of its own, whose `origin` is the maintainer's, at the tip of the branch.
  std::string as_maintainer(const std::string& branch, const std::string& command) const;

  TestForge forge;
};

}  // namespace drudge::testing
