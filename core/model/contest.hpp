// A contest: several candidates, each a Task of its own, try one Task. These are its rules.
#pragma once

#include "model/task.hpp"
#include "model/usage.hpp"

namespace drudge {

// "HARNESS", or "HARNESS:MODEL".
struct Player {
  std::string harness;
  std::string model;
};
// Throws Invalid for too few or too many.
std::vector<Player> read_players(const Strings& names);
// The same ticket, in that player's hands.
Task played_by(Task task, const Player& player);

// The contest waits for it.
bool is_contending(const Task& candidate);
// While the Task is BLOCKED or READY its candidates rest, and once it goes any other way they are cancelled.
// They always have its budget. Says whether that has changed this one.
bool follow_parent(Task& candidate, const Task& parent);

// What speaks against a candidate's checked work, the gravest first. The least is the best.
struct Standing {
  bool is_unaudited = true;
  int blockers = 0;
  int majors = 0;
  bool weakens_tests = false;
  bool lacks_approval = true;
  int minors = 0;
  int attempts = 0;
  std::int64_t cost = 0;

  auto operator<=>(const Standing&) const = default;
  std::string in_words() const;
};

}  // namespace drudge
