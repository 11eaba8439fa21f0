// Rebuilds a Task from its events alone, and compares that with its rows. It writes nothing.
#pragma once

#include "ledger/ledger.hpp"
#include "model/ids.hpp"

namespace drudge {

struct ReplayStep {
  std::int64_t seq = 0;
  std::string event;
  // The status after it.
  std::string station;
  bool moved = false;
  std::string detail;
};
BOOST_DESCRIBE_STRUCT(ReplayStep, (), (seq, event, station, moved, detail))

struct Replay {
  TaskId task_id;
  std::optional<std::string> current_station;
  std::optional<std::string> reconstructed_station;
  std::int64_t event_count = 0;
  bool consistent = true;
  Strings divergences;
  std::vector<ReplayStep> steps;
};
BOOST_DESCRIBE_STRUCT(Replay, (),
                      (task_id, current_station, reconstructed_station, event_count, consistent, divergences,
                       steps))

// Throws NotFound when the Task has neither a row nor an event.
Replay replay(const Ledger& ledger, const TaskId& task);
// Every Task that has a row or an event.
std::vector<TaskId> tasks_to_replay(const Ledger& ledger);

}  // namespace drudge
