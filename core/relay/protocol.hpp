// What drudge and its relay agree on.
#pragma once

#include <string_view>

namespace drudge::relay {

constexpr const char* program_name = "drudge-relay";
// A command's variables travel under this prefix, which the relay removes. So none of them acts on the
// sandbox's own client, and none stands in an argument list.
constexpr std::string_view inside_prefix = "DRUDGE_INSIDE_";
// Folders that go in front of the sandbox's own PATH.
constexpr const char* path_front = "DRUDGE_PATH_FRONT";

}  // namespace drudge::relay
