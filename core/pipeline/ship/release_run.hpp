// The Task of `release run`: its beginning, and its last step.
#pragma once

#include "pipeline/next_step.hpp"
#include "pipeline/ship/releases.hpp"

namespace drudge {

// Adds it in INBOX, with the plan and the playbook as its context. Throws Conflict while another is open.
TaskId add_release_task(Transaction& transaction, const Project& project, const ReleasePlan& plan, Task task,
                        const std::string& actor);

// Its agent has reported, and its commits are merged. Publishes the tag, and makes it DONE.
void publish_reported_release(Site& site, const Project& project, Facts facts);

}  // namespace drudge
