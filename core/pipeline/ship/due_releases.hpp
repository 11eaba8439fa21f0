// The scheduler's part in releases: `release.auto`, and those that were begun and not finished.
#pragma once

#include "session/site.hpp"

namespace drudge {

// From the ledger alone. Nothing under a pause.
std::optional<Instant> releases_due_at(const Ledger& ledger, const Project& project);
void release_what_is_due(Site& site, const Project& project);

}  // namespace drudge
