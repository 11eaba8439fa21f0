// The Task that a failed deployment becomes.
#pragma once

#include "config/deployments.hpp"
#include "ledger/ledger.hpp"
#include "model/shipping.hpp"

namespace drudge {

// "the NAME deployment of 0123456789 (T-1)"
std::string in_words(const Deployment& deployment);
std::string key_of(const Deployment& deployment);

// Adds the Task with the log attached, and tells a person. Failures that come while one is open share it.
TaskId fix_task_for(Transaction& transaction, const Deployment& deployment, const DeploymentTable& table,
                    const std::string& log);

}  // namespace drudge
