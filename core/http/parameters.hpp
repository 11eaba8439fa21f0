// A request's query and body as a command's parameters.
#pragma once

#include "commands/command.hpp"
#include "http/message.hpp"

namespace drudge::http {

// Text is read as the command line reads it, and a null is left out. Keys that are not `declared` stay, for
// the command to refuse by name. Throws Invalid.
json::Object parameters_of(const Request& request, const std::vector<Parameter>& declared);

}  // namespace drudge::http
