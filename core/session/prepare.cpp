#include "session/prepare.hpp"

#include <algorithm>

#include "session/handback.hpp"
#include "session/liveness.hpp"
#include "workspace/commits.hpp"
#include "workspace/copy.hpp"
#include "workspace/parking.hpp"
#include "workspace/submodules.hpp"

namespace drudge {
namespace {

// Close-out leaves a worktree clean, but a person may have worked in it since.
void make_ready(const Worktree& worktree, const RepositoryPlan& plan, const TaskId& earlier,
                const RunDirectory& directory) {
  if (worktree.health() == Health::usable) {
    worktree.clear_debris({});
    const TreeStatus status = read_status(worktree.git());
    if (!status.is_clean() || status.head != plan.commit) directory.add_kept(vacate(worktree, earlier));
  } else {
    directory.add_kept(salvage(worktree, earlier));
  }
  worktree.health() == Health::gone ? worktree.create(plan.commit, plan.sparse)
                                    : worktree.set_sparse(plan.sparse);
}

Strings merge_in(const Worktree& worktree, const RepositoryPlan& plan, const Commit& commit,
                 const Strings& options) {
  Strings arguments{"merge",
                    "--quiet",
                    "--no-edit",
                    "--no-gpg-sign",
                    "--no-verify-signatures",
                    "-m",
                    fmt::format("Merge branch '{}' into {}", plan.base, plan.branch),
                    commit.text};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const Finished merged = worktree.git().attempt(arguments);
  if (merged.ok()) return {};
  Strings conflicts = read_status(worktree.git()).conflicts;
  if (conflicts.empty()) worktree.git().fail(arguments, merged);
  return conflicts;
}

// A merge that was parked half done is begun again, and gets the files as they were left.
bool resume_merge(Bench& bench) {
  const RepositoryPlan& plan = bench.plan;
  if (plan.parked.empty()) return false;
  const std::vector<Commit> parents = read_commit(bench.worktree.git(), plan.parked).parents;
  if (parents.size() != 2 || parents.front() != plan.commit) return false;
  bench.conflicts = merge_in(bench.worktree, plan, parents.back(), {"--no-ff", "--no-commit"});
  bench.worktree.git().run({"restore", "--worktree", "--source", plan.parked.text, "."});
  return true;
}

void fill(Bench& bench, Journal& journal) {
  const RepositoryPlan& plan = bench.plan;
  const Worktree& worktree = bench.worktree;
  worktree.check_out(plan.commit, plan.branch, plan.branch_exists);
  if (!resume_merge(bench)) {
    if (!plan.merge.empty()) bench.conflicts = merge_in(worktree, plan, plan.merge, {"--ff"});
    if (!plan.parked.empty() && (!bench.conflicts.empty() || !unpark(worktree, plan.parked))) {
      journal.notice(fmt::format("the uncommitted work in {} no longer applies, and stays parked",
                                 abbreviated(plan.parked)));
    }
  }
  update_submodules(worktree.git(), worktree.origin().directory());
  if (!plan.listed) return;
  Copied copied = copy_ignored_files(worktree, plan.copy);
  bench.copied = std::move(copied.files);
  for (std::string& warning : copied.warnings) journal.notice(std::move(warning));
}

}  // namespace

Git::Wrap wrap_of(const Sandbox& sandbox) {
  return [sandbox](const Program& program) { return sandbox.wrap(program); };
}

std::vector<Bench> prepare(const Plan& plan, const PluginPath& plugins, const Sandbox& sandbox,
                           const RunDirectory& directory, Journal& journal) {
  const ProjectPaths paths{plan.root};
  const TaskId earlier = plan.earlier_task.value_or(plan.task);
  if (plan.earlier_session) end_strays(*plan.earlier_session);
  if (plan.stale_sandbox) Sandbox{plugins, *plan.stale_sandbox}.destroy();
  if (plan.stale_sandbox || sandbox.inspect() != Health::usable) sandbox.create();

  for (const std::string& path : plan.earlier_repositories) {
    if (std::ranges::count(plan.repositories, path, &RepositoryPlan::path) > 0) continue;
    const Worktree dropped{paths, plan.slot, path, wrap_of(sandbox)};
    directory.add_kept(vacate(dropped, earlier));
    dropped.remove();
  }
  std::vector<Bench> benches;
  for (const RepositoryPlan& repository : plan.repositories) {
    Bench& bench =
        benches.emplace_back(Bench{repository, {paths, plan.slot, repository.path, wrap_of(sandbox)}});
    make_ready(bench.worktree, repository, earlier, directory);
    fill(bench, journal);
    clear_handback(bench.worktree.path());
  }
  if (benches.front().worktree.path() != paths.workspace(plan.slot))
    clear_handback(paths.workspace(plan.slot));
  return benches;
}

}  // namespace drudge
