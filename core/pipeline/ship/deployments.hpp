// Follows what hosting platforms make of a merge, and turns a failure into a Task.
#pragma once

#include "session/site.hpp"

namespace drudge {

// From the ledger alone. Nothing when no deployment is followed.
std::optional<Instant> deployments_due_at(const Ledger& ledger, const Project& project);

// `all` also looks at those that are not due, and at those given up since the last live one.
enum class Look { due, all };
// A platform's trouble goes on record with the deployment, and is not thrown.
void follow_deployments(Site& site, const Project& project, Look look);

}  // namespace drudge
