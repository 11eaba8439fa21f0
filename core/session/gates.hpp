// What holds a Task back from starting, whoever would work on it: dependencies, scope keys and budgets.
#pragma once

#include "config/settings.hpp"
#include "ledger/ledger.hpp"
#include "model/task.hpp"

namespace drudge {

struct Obstacle {
  Phase phase = Phase::queued;
  std::string reason;
  Hint hint;
};

std::optional<Obstacle> find_obstacle(const Ledger& ledger, const Task& task, const Limits& limits);
// Throws BudgetExceeded or Conflict.
void check_gates(const Ledger& ledger, const Task& task, const Limits& limits);
// For a Task that a person takes in hand, which no budget or dependency forbids. Throws Conflict.
void check_scope(const Ledger& ledger, const Task& task);

}  // namespace drudge
