// The commands for a plugin's author.
#pragma once

#include "commands/command.hpp"

namespace drudge {

void add_plugin_authoring(Commands& commands);

}  // namespace drudge
