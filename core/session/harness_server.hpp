// The process in which a Session's harness runs. HarnessProcess is its other end.
#pragma once

#include "session/plan.hpp"

namespace drudge {

// For a fork of the supervisor. Lets go of all else that it has open, and answers until the supervisor hangs
// up.
[[noreturn]] void serve_harness(const Plan& plan, pid_t supervisor, const Fd& from, const Fd& to);

}  // namespace drudge
