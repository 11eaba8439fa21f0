// What a supervisor does, in order: the workspace, setup, and then verify, or the agent and a commit of its
// leftovers.
#pragma once

#include "session/allowance.hpp"
#include "session/harness_process.hpp"
#include "session/run_directory.hpp"
#include "session/tree.hpp"

namespace drudge {

// A failure of any kind becomes the Ending. Only Interrupted is thrown. The workspace is not touched until
// `await_release` has returned.
Ending run_stages(const RunDirectory& directory, const Plan& plan, const PluginPath& plugins, Tree& tree,
                  Allowance& allowance, HarnessProcess& harness, const std::function<void()>& await_release);

}  // namespace drudge
