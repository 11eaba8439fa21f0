// Watches a Task's Sessions as they happen. A watcher also does whatever a dead supervisor left undone.
#pragma once

#include "commands/context.hpp"
#include "model/session.hpp"

namespace drudge {

// The line that a log shows for an event; empty for those that it leaves out.
Row describe_event(const AgentEvent& event);
Row describe_start(const Session& session);
Row describe_end(const Session& session);

// `event` is null at a Session's start and at its end.
using Observer = std::function<void(const Session&, const AgentEvent* event, const Row& line)>;

class Follower {
 public:
  // Leaves out the Sessions before `first`.
  Follower(TaskId task, int first, Observer observer)
      : task_{std::move(task)}, number_{first}, observer_{std::move(observer)} {}

  const TaskId& task() const { return task_; }
  // Passes on all that is new. Returns the run directory of a Session that is still working.
  std::optional<fs::path> catch_up(const Ledger& ledger);

  // Takes what the Task waits for on its forge.
  std::function<void(const Row&)> on_wait;

 private:
  TaskId task_;
  int number_;
  Observer observer_;
  bool announced_ = false;
  std::int64_t offset_ = 0;
  std::string reason_;
};

// One that reports what happens from now on, or from the Session `first` on, as the caller's progress.
Follower progress_follower(Context& context, const TaskId& task, std::optional<int> first = {});

// Returns when each Task is at rest, having ended or come to need a person, or when `enough` holds.
void follow(Context& context, std::vector<Follower>& followers, const std::function<bool()>& enough = {});

}  // namespace drudge
