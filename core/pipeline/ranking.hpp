// The steps that end a contest: each candidate's work is put up for comparison, and the best goes on as the
// Task's own.
#pragma once

#include "pipeline/next_step.hpp"
#include "session/site.hpp"

namespace drudge {

// What a candidate does where another Task would go to review.
void await_comparison(Site& site, const Project& project, Facts facts);
// With no checked work to choose from, the Task is BLOCKED and its candidates stay as they are.
void choose_candidate(Site& site, const Project& project, Task task);

}  // namespace drudge
