// The command line: text for a terminal, and otherwise exactly one JSON object.
#pragma once

#include "util/text.hpp"

namespace drudge {

// Returns the exit code. `arguments` leaves out the program's name.
int run_cli(const Strings& arguments);

}  // namespace drudge
