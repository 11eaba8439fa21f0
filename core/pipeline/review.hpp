// The step that puts checked work up for a decision, and the decision that accepts it.
#pragma once

#include "pipeline/next_step.hpp"
#include "session/site.hpp"

namespace drudge {

// The actor of a decision by `merge.policy = "auto"`.
constexpr const char* standing_decision = "merge.policy";

// With a forge, the work goes there first, and its sync offers it.
void request_review(Site& site, const Project& project, Facts facts);

struct Evidence {
  // Such as "verify passed"; empty when nothing has checked the work.
  std::string passed;
  // Replaces merge.policy for this Task.
  std::optional<MergePolicy> policy;
  // While this and the Task's Sessions stay the same, a person is told only once.
  std::optional<std::int64_t> occasion;
};

// Puts the work up for a decision, and under the standing one accepts it where that is allowed.
void offer(Site& site, const Project& project, Task& task, const Changes& changes, const Evidence& evidence);

// Logs a decision on the Changes' present heads, and saves the Task as the caller has moved it.
void record_decision(Transaction& transaction, Task& task, const Changes& changes, Decision decision);
// The Task joins the merge line, or is DONE if it has nothing to merge.
void accept(Transaction& transaction, Task& task, const Changes& changes, std::string actor,
            std::string reason);
// Accepted Tasks that were stacked on it join the line.
void finish(Transaction& transaction, Task& task, const Changes& changes);
// An ACCEPTED Task goes to the back of its merge line.
void rejoin(Transaction& transaction, Task& task);

}  // namespace drudge
