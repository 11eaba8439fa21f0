// The first stage of a Session: its sandbox and its workspace, from whatever state they were left in.
#pragma once

#include "session/gateway.hpp"
#include "workspace/worktree.hpp"

namespace drudge {

struct Bench {
  const RepositoryPlan& plan;
  Worktree worktree;
  // The files in conflict after the base was merged in.
  Strings conflicts;
  Strings copied;
};

// Where setup may install git hooks for one repository.
inline fs::path setup_hooks(const ProjectPaths& project, int slot, const std::string& repository) {
  return below(project.setup_files(slot) / "git", repository) / "hooks";
}

std::vector<Bench> prepare(const Plan& plan, const PluginPath& plugins, Gateway& gateway,
                           const RunDirectory& directory, Journal& journal);

}  // namespace drudge
