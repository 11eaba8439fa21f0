// The environment of a Session's processes, which is an allow-list.
#pragma once

#include "session/plan.hpp"

namespace drudge {

// For setup, verify and hooks.
Environment command_environment(const Plan& plan);
// That, and what the harness needs.
Environment agent_environment(const Plan& plan, Environment commands);

// Throws Invalid when agent.env names a variable that is not set.
void require_variables(const Settings& settings);

}  // namespace drudge
