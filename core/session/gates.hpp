// What holds a Task back from starting: dependencies, scope keys, budgets, and what only the scheduler heeds.
#pragma once

#include "config/settings.hpp"
#include "ledger/ledger.hpp"
#include "model/task.hpp"

namespace drudge {

// An outside worker spends no money of drudge's, and has no branch to stack. A person overrides a pause and a
// latch. The pipeline starts the next agent of a Task that is under way, and the scheduler the first.
enum class Starter { outside, person, pipeline, scheduler };

struct Obstacle {
  Phase phase = Phase::queued;
  std::string reason;
  Hint hint;
  // When it goes by itself, and whether that is soon enough to wait for.
  std::optional<Instant> ends_at;
  bool worth_waiting = false;
};

std::optional<Obstacle> find_obstacle(const Ledger& ledger, const Task& task, const Settings& settings,
                                      Starter starter);
// Those that hold back every Task alike, and leave a Task READY rather than BLOCKED: a pause, and a cost
// ceiling.
std::optional<Obstacle> find_project_obstacle(const Ledger& ledger, ProjectId project,
                                              const Settings& settings);

// What `check_gates` throws: BudgetExceeded or Conflict.
struct HeldBack : Error {
  HeldBack(const Task& task, Obstacle found);
  // Nobody need do anything about the Task itself.
  bool only_waits() const { return obstacle.ends_at || obstacle.phase == Phase::paused; }

  Obstacle obstacle;
};
void check_gates(const Ledger& ledger, const Task& task, const Settings& settings, Starter starter);
// A pass changes nothing, so no dependency or scope holds it back. `harness` is the one that it has been
// given.
void check_pass_gates(const Ledger& ledger, const Task& task, const Settings& settings, Starter starter,
                      const std::string& harness);
// Throws Conflict while a Session works on the Task.
void check_no_session(const Ledger& ledger, const TaskId& task, std::string_view action);
// For a Task that a person takes in hand, which no budget or dependency forbids. Throws Conflict.
void check_scope(const Ledger& ledger, const Task& task);

// Whether the blocker's branch will hold the work of all that the Task depends on.
bool holds_every_dependency(const Ledger& ledger, const TaskId& blocker, const Task& task);
// Under merge.stack: the unmerged dependency, with checked work, from which the Task can start.
std::optional<TaskId> blocker_to_stack_on(const Ledger& ledger, const Task& task, const Settings& settings);

}  // namespace drudge
