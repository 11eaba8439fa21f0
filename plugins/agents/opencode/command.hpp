// The command line of OpenCode, with its permission rules.
#pragma once

#include "common/launch.hpp"

namespace drudge::opencode {

// The reply to `start`.
sdk::Object command(sdk::View request);

}  // namespace drudge::opencode
