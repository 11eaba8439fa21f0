// What earlier agents said and did, for one that cannot go on with their conversation.
#pragma once

#include "model/session.hpp"

namespace drudge {

// Their last words and tool calls, oldest first, in a few KiB. Empty when no agent has said anything.
std::string recap(const Sessions& sessions);

}  // namespace drudge
