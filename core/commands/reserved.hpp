// Tasks that wait for a person's word, which a caller without Right::accept may not give in another way.
#pragma once

#include "commands/command.hpp"

namespace drudge {

// Throws Conflict when `command` would act on a release, let an issue past the risk screen, or change what a
// standing decision goes by.
void check_reserved(Context& context, const std::string& command, const TaskId& id);
// The same, for each Task that the parameters name.
void check_reserved(Context& context, const Spec& spec, const json::Object& given);

}  // namespace drudge
