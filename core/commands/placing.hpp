// Which project a remote caller works in.
#pragma once

#include "commands/command.hpp"

namespace drudge {

// Takes `project` out of the parameters, unless the command has one of its own. A caller with no directory
// gets that project's, or the only one's, and so sees all that a person there would.
void place(Caller& caller, const Spec& spec, json::Object& given, const Ledger& ledger);

}  // namespace drudge
