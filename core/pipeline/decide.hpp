// An operator's decisions. Only these, and the standing one of `merge.policy`, lead to DONE.
#pragma once

#include "model/change.hpp"
#include "session/site.hpp"

namespace drudge {

struct DecisionRequest {
  Verdict verdict = Verdict::accept;
  std::string actor;
  std::string reason;
  // If not empty, the start of the commit that the decision is for.
  std::string head;
};

// Throws what `decide` would, and changes nothing, so that several Tasks can be decided all or none.
void check_decision(const Site& site, const Task& task, const DecisionRequest& request);
// An accepted Task is in its merge line on return; `advance_all` merges it.
void decide(Site& site, const TaskId& id, const DecisionRequest& request);

}  // namespace drudge
