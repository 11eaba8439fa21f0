// The man page, made from the table of commands.
#pragma once

#include "commands/command.hpp"

namespace drudge {

// man
void add_man_page(Commands& commands);

}  // namespace drudge
