// The Nomad job of one Drudger: a task that only waits, beside which drudge's commands run.
#pragma once

#include "common/sandboxing.hpp"

namespace drudge::nomad {

constexpr const char* task_name = "drudger";

// Several machines may share a cluster and a project's path, so it has this machine's name in it too.
std::string job_name(sdk::View request);
std::string driver_of(sdk::View request);
// As `nomad job run -json` reads it.
sdk::Object job_of(sdk::View request);

}  // namespace drudge::nomad
