// A person's commands about pull requests.
#pragma once

#include "forge/connection.hpp"

namespace drudge {

// Makes a Task of a pull request that drudge did not open. `name` is its address, or its number in the
// project's first repository. One that has an open Task gives that.
TaskId track_pull(Site& site, const Project& project, const std::string& name, bool auto_merge);

// Sends a Task's checked work to the forge again after that has failed. Throws Conflict when it has none.
void retry_publishing(Site& site, const TaskId& id);

}  // namespace drudge
