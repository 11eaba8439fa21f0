// The settings that a project had when they last passed every check. A scheduler works from these while a
// file is broken, so that a slip in an editor blocks no Task.
#pragma once

#include "session/site.hpp"

namespace drudge {

// Reads the files. Settings that have changed are checked against their plugins, and kept. Throws Invalid.
Settings check_and_keep(const Site& site, const ProjectRecord& project);
std::optional<Settings> last_good_settings(const Ledger& ledger, const ProjectRecord& project);

}  // namespace drudge
