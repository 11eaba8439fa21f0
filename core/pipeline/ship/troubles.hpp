// What has gone wrong after a merge, and has no Task to show it.
#pragma once

#include "ledger/ledger.hpp"
#include "model/ids.hpp"
#include "util/time.hpp"

namespace drudge {

// In words, of each project's newest deployment and newest release, if they began after `since`.
Strings shipping_troubles(const Ledger& ledger, std::optional<ProjectId> only, Instant since);

}  // namespace drudge
