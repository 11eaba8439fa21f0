// The process in which a Session's harness runs. HarnessProcess is its other end.
#pragma once

#include "session/run_directory.hpp"

namespace drudge {

// Answers the supervisor's requests until it hangs up. Returns the exit code.
int serve_harness(const RunDirectory& directory);

}  // namespace drudge
