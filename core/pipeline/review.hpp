// The step that puts checked work up for a decision, and the decision that accepts it.
#pragma once

#include "pipeline/next_step.hpp"
#include "session/site.hpp"

namespace drudge {

// Under `merge.policy = "auto"` it also accepts, where that is allowed.
void request_review(Site& site, const Project& project, Facts facts);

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
