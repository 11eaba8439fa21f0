#include "pipeline/upkeep.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/projects.hpp"
#include "session/enclosure.hpp"
#include "util/json_codec.hpp"
#include "util/untrusted.hpp"
#include "workspace/parking.hpp"

namespace drudge {
namespace {

// An idle Drudger, held so that no Session is placed on it.
class Idle {
 public:
  Idle(Site& site, const ProjectRecord& project, int slot)
      : site_{site},
        paths_{project.root},
        lock_{FileLock::acquire(drudger_lock(site.ledger, project.id, slot))} {
    // A launch that did not see the lock has committed by the time this transaction begins.
    const Transaction barrier{site.ledger};
    const auto found = find_drudger(site.ledger, project.id, slot);
    if (!found)
      throw NotFound{fmt::format("{} has no Drudger {}", project.name, slot),
                     Hint{"run: drudge drudger list"}};
    drudger = *found;
  }

  Sandbox sandbox() const { return {site_.plugins, json::decode<SandboxSpec>(drudger.sandbox.text)}; }

  std::vector<Worktree> worktrees() const {
    std::vector<Worktree> all;
    all.reserve(drudger.repositories.size());
    for (const std::string& path : drudger.repositories)
      all.push_back(worktree_in(sandbox(), paths_, drudger.slot, path));
    return all;
  }

  std::vector<Kept> park_all() {
    drudger.sandbox_health = quieten(sandbox(), *drudger.last_session_id, worktrees());
    std::vector<Kept> kept;
    drudger.workspace_health = Health::usable;
    for (const Worktree& worktree : worktrees()) {
      std::ranges::move(vacate(worktree, *drudger.last_task_id), std::back_inserter(kept));
      drudger.workspace_health = std::max(drudger.workspace_health, worktree.health());
    }
    Transaction transaction{site_.ledger};
    for (const Kept& entry : kept) record_kept(transaction, entry);
    drudger.checked_at = transaction.time();
    save_drudger(transaction, drudger);
    transaction.commit();
    return kept;
  }

  Drudger drudger;

 private:
  Site& site_;
  ProjectPaths paths_;
  FileLock lock_;
};

// Of a project of several repositories, the workspace may hold files beside them, which no repository can
// keep.
std::vector<Kept> remove_workspace(const ProjectPaths& paths, const Drudger& drudger) {
  const fs::path workspace = paths.workspace(drudger.slot);
  remove_tree(paths.drudger(drudger.slot));
  fs::remove_all(workspace / ".drudge");
  if (!fs::exists(workspace)) return {};
  if (std::ranges::all_of(fs::recursive_directory_iterator{workspace},
                          [](const auto& entry) { return fs::is_directory(entry.symlink_status()); })) {
    fs::remove_all(workspace);
    return {};
  }
  return {
      move_aside(paths, workspace, {*drudger.last_task_id, ".", {}, {}, "files beside the repositories"})};
}

}  // namespace

std::vector<Kept> park_idle(Site& site, const ProjectRecord& project, int slot) {
  Idle idle{site, project, slot};
  return idle.drudger.session_id ? std::vector<Kept>{} : idle.park_all();
}

std::vector<Kept> nuke(Site& site, const ProjectRecord& project, int slot,
                       const std::function<void(const TaskId&)>& evict) {
  Idle idle{site, project, slot};
  if (idle.drudger.session_id) {
    evict(*idle.drudger.last_task_id);
    idle.drudger = find_drudger(site.ledger, project.id, slot).value();
  }
  std::vector<Kept> kept = idle.park_all();
  for (const Worktree& worktree : idle.worktrees()) worktree.remove();
  idle.sandbox().destroy();
  const std::vector<Kept> beside = remove_workspace({project.root}, idle.drudger);
  Transaction transaction{site.ledger};
  for (const Kept& entry : beside) record_kept(transaction, kept.emplace_back(entry));
  remove_drudger(transaction, idle.drudger);
  transaction.commit();
  return kept;
}

}  // namespace drudge
