// The command line of Claude Code, with its permission rules.
#pragma once

#include "common/launch.hpp"

namespace drudge::claude {

// The reply to `start`.
sdk::Object command(sdk::View request);

}  // namespace drudge::claude
