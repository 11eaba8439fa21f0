// The gates for a caller from whom a front withholds some Right. A Spec or a Parameter names the Right that
// it always needs; a handler asks for one that depends on a value.
#pragma once

#include "commands/command.hpp"
#include "session/gates.hpp"

namespace drudge {

bool has_right(const Caller& caller, Right right);
// Throws Conflict: "cannot <action>: ...".
void require_right(const Caller& caller, Right right, std::string_view action);
// What the Spec and the given parameters need. Without Right::overrule, no work starts under a hold.
void check_rights(Context& context, const Spec& spec, const json::Object& given);
// Without Right::overrule, a caller's Sessions pass the same gates as the scheduler's.
Starter starter_for(const Caller& caller);

// For the declarations of commands.
Command destructive(Command command);
Command starting_work(Command command);
Command needing(Right right, Command command);

}  // namespace drudge
