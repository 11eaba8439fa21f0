// How the Sessions of `release run` differ from other writing ones.
#pragma once

#include "session/draft.hpp"
#include "session/handback.hpp"

namespace drudge {

// Leaves any other Task's draft as it is. Throws Conflict unless a person starts it.
void fit_to_release(const Site& site, const Project& project, Draft& draft);

// After `conclude`. It records the agent's report, and blocks a Task that would be tried again or has none.
void conclude_release(Transaction& transaction, Session& session, Task& task, const Changes& changes,
                      const Handback& handback);

}  // namespace drudge
