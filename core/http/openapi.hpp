// How each command appears over HTTP, and the OpenAPI description of it all.
#pragma once

#include "commands/command.hpp"

namespace drudge::http {

// "/api/task/add"
std::string path_of(const Spec& command);
// Whether the flag turns its command's answer into server-sent events.
bool is_stream(const Parameter& flag);

json::Object describe_api();

}  // namespace drudge::http
