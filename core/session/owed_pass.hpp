// Which pass a Task is owed before it goes on, and what its passes have against its work. It runs no git and
// loads no plugin.
#pragma once

#include "config/settings.hpp"
#include "ledger/ledger.hpp"
#include "model/pass.hpp"

namespace drudge {

// A plan before its first agent; the judge and the audit for work that no agent has yet to touch. A judge or
// an audit that objected looks at the next head too, whatever the settings say.
std::optional<PassRequest> owed_pass(const Ledger& ledger, const Settings& settings, const Task& task,
                                     const Changes& changes);

// The audit that the settings describe.
PassRequest configured_audit(const Settings& settings);

// Whether a person must decide. A judge or an audit that failed clears nothing.
bool is_held_back(const Passes& passes, const Task& task, const Changes& changes, const Settings& settings);
// Ends the Task's reason with what its passes have against the work, in place of what they had before.
void tell_objections(const Passes& passes, Task& task, const Changes& changes);

}  // namespace drudge
