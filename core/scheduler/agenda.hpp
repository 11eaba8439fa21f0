// What is to be done now, from the ledger alone. Making an agenda runs no git, loads no plugin and writes
// nothing.
#pragma once

#include "scheduler/pacer.hpp"
#include "scheduler/workers.hpp"
#include "session/gates.hpp"

namespace drudge {

struct Situation {
  const Ledger& ledger;
  const std::map<ProjectId, Project>& projects;
  const Workers& workers;
  // Higher for a project that started a Task more recently.
  const std::map<ProjectId, std::int64_t>& turns;
  // The machine's cap on Drudgers; 0 for none.
  int most_drudgers = 0;
  std::optional<ProjectId> only;
  bool may_start = true;
  Instant time;
};

struct Agenda {
  std::vector<Errand> errands;
  // The next moment at which something changes with no event to say so.
  std::optional<Instant> wake_at;
  // A Task is under way, or about to be.
  bool is_busy = false;
  // Of the obstacles of READY Tasks that go by themselves, the first to go, and the first that is worth
  // waiting for.
  std::optional<Obstacle> next_to_go;
  std::optional<Obstacle> awaited;
  // Projects whose READY Tasks wait for a cost ceiling.
  std::vector<ProjectId> out_of_money;
  Strings forge_troubles;

  void wake_by(std::optional<Instant> moment) {
    if (moment) wake_at = std::min(*moment, wake_at.value_or(*moment));
  }
};

Agenda make_agenda(const Situation& situation, Pacer& pacer);

}  // namespace drudge
