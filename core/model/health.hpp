// What was last seen of the three parts of a Drudger, which break independently.
#pragma once

#include "util/types.hpp"

namespace drudge {

// Of a sandbox or a workspace. `misplaced` is there, but not as it was made.
enum class Health { unchecked, usable, gone, misplaced };
BOOST_DESCRIBE_ENUM(Health, unchecked, usable, gone, misplaced)

// An agent that fails its Task is still `ready`; only its vendor makes it `refused`.
enum class AgentHealth { unchecked, ready, refused };
BOOST_DESCRIBE_ENUM(AgentHealth, unchecked, ready, refused)

}  // namespace drudge
