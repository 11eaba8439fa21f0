// What the commands about a forge share.
#pragma once

#include "commands/context.hpp"

namespace drudge {

// The caller's project. Throws Invalid when it has no forge.
const Project& project_with_forge(Context& context);

}  // namespace drudge
