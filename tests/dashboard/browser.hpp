// Runs a script of this folder, which drives Chromium against a World's daemon.
#pragma once

#include "support/world.hpp"

namespace drudge::testing {

Program browser_script(const World& world, const std::string& name);
// Starts the daemon, and fails the test with the script's output unless the script succeeds.
void browse(const World& world, const std::string& name);

}  // namespace drudge::testing
