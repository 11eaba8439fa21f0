// The front for other agents: `drudge mcp`.
#pragma once

#include "commands/command.hpp"

namespace drudge {

void add_mcp(Commands& commands);

}  // namespace drudge
