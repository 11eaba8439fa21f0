// Runs a real CLI through its harness, in a linked worktree of a repository that has a remote.
#pragma once

#include "harness/transcript.hpp"
#include "support/real_agent.hpp"

namespace drudge::testing {

class Trial {
 public:
  Trial(const std::string& cli, const std::vector<Turn>& script, const Options& options = {});

  // Ends the agent when its harness asks for that, or when `is_enough` holds.
  Transcript run(const std::function<bool(const Transcript&)>& is_enough = {}) const;
  // The output of a shell command in the workspace. Throws if it fails.
  std::string shell(const std::string& command) const;
  bool has(const fs::path& relative) const { return fs::exists(request.workspace / relative); }
  // Makes a worktree beside the others, and the next run's workspace of it.
  void enter_worktree(const std::string& name);

  RealAgent agent;
  Harness harness;
  AgentRequest request;

 private:
  TemporaryDirectory root_{"drudge-trial"};
};

}  // namespace drudge::testing
