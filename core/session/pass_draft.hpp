// The draft of a read-only Session, and what passes add to a writing one's prompt.
#pragma once

#include "session/draft.hpp"

namespace drudge {

// Its agent gets the Task's heads, or the base when it has none, with no branch and no setup. Dependencies
// and scope do not hold it back.
Draft draft_pass(const Site& site, const Project& project, Task task, Changes changes,
                 const PassRequest& request, Starter starter);

// The plan, and the parts that other Tasks have done. Empty, or sections that begin with an empty line.
std::string notes_from_passes(const Ledger& ledger, const Task& task);

}  // namespace drudge
