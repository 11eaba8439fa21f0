// The step between an agent's commits and their checks: attribution goes, and signatures are added.
#pragma once

#include "pipeline/next_step.hpp"
#include "session/site.hpp"

namespace drudge {

// The patterns of every harness that has worked on the Task.
Strings attribution_of(const Ledger& ledger, const TaskId& task);

void polish_changes(Site& site, const Project& project, Facts facts);

}  // namespace drudge
