// A command's parameters as a JSON Schema, for the fronts that take them as one object.
#pragma once

#include "commands/command.hpp"

namespace drudge {

// `more` are the front's own, such as the project. A parameter that makes the command endless is left out.
json::Object parameter_schema(const Spec& spec, const std::vector<Parameter>& more = {});

}  // namespace drudge
