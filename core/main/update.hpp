// Brings drudge up to date in the way that it was installed, or says how to.
#pragma once

#include "commands/command.hpp"

namespace drudge {

// update
void add_update(Commands& commands);

}  // namespace drudge
