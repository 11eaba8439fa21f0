#include "model/task.hpp"

namespace drudge {

Status status_of(std::optional<Phase> phase) {
  if (!phase) return Status::inbox;
  if (*phase <= Phase::paused) return Status::ready;
  if (*phase <= Phase::taken) return Status::in_progress;
  if (*phase <= Phase::no_changes) return Status::review;
  if (*phase <= Phase::waiting_checkout) return Status::accepted;
  if (*phase <= Phase::accepted) return Status::done;
  return *phase == Phase::aborted ? Status::cancelled : Status::blocked;
}

bool Task::is_under_way() const {
  return (status == Status::in_progress && phase != Phase::taken) || phase == Phase::merging;
}

std::string Task::state() const {
  return phase ? fmt::format("{}/{}", name_of(status), name_of(*phase)) : name_of(status);
}

void Task::move_to(std::optional<Phase> next, std::string why) {
  status = status_of(next);
  phase = next;
  reason = std::move(why);
  if (!is_under_way()) line_place.reset();
  if (status == Status::in_progress) holds_scope = true;
  if (status == Status::inbox || !is_open()) holds_scope = false;
}

}  // namespace drudge
