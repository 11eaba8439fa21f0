// Shares the free Drudgers out between projects.
#pragma once

#include "model/ids.hpp"

namespace drudge {

// A project that has room under its own cap, and a Task to start.
struct Lane {
  ProjectId project = 0;
  // Its Tasks that have a Drudger or are about to need one.
  int busy = 0;
  int priority = 0;
  // Higher for a project that started a Task more recently.
  std::int64_t last_turn = 0;
  // Empty while one of its Tasks is being started: then the lane only keeps its claim to the next Drudger.
  TaskId next;
};

// The project with the fewest Tasks at work goes first, then the more urgent Task, then whoever has waited
// longest.
std::vector<Lane> share_out(std::vector<Lane> lanes, int free_drudgers);

}  // namespace drudge
