#include "session/prepare.hpp"

#include <algorithm>

#include "session/enclosure.hpp"
#include "session/handback.hpp"
#include "session/outpost.hpp"
#include "workspace/commits.hpp"
#include "workspace/copy.hpp"
#include "workspace/lending.hpp"
#include "workspace/parking.hpp"
#include "workspace/repository.hpp"
#include "workspace/submodules.hpp"

namespace drudge {
namespace {

// Close-out leaves a worktree clean, but a person may have worked in it since.
void make_ready(const Worktree& worktree, const RepositoryPlan& plan, const TaskId& earlier,
                const RunDirectory& directory) {
  if (worktree.clone() != nullptr) {
    directory.add_kept(vacate(worktree, earlier));
  } else if (worktree.health() == Health::usable) {
    worktree.clear_debris({});
    const TreeStatus status = read_status(worktree.git());
    const bool holds_only_its_head = status.is_clean() && status.branch.empty() && !status.head.empty() &&
                                     !fs::exists(worktree.autostashes());
    if (!status.is_clean() || status.head != plan.commit) {
      // The search of every branch for its head grows with their number.
      const bool is_part_of_base = holds_only_its_head && !plan.base_commit.empty() &&
                                   worktree.origin().is_ancestor(status.head, plan.base_commit);
      if (!is_part_of_base) directory.add_kept(vacate(worktree, earlier));
    }
  } else {
    directory.add_kept(salvage(worktree, earlier));
  }
  worktree.health() == Health::gone ? worktree.create(plan.commit, plan.sparse)
                                    : worktree.set_sparse(plan.sparse);
}

void check_out(const Worktree& worktree, const RepositoryPlan& plan, const TaskId& earlier,
               const RunDirectory& directory) {
  const Clone* clone = worktree.clone();
  const Loan loan{plan.commit, plan.branch, plan.base, plan.base_commit, plan.remote};
  if (clone != nullptr && plan.branch_exists) {
    // git itself refuses this to a linked worktree.
    for (const WorktreeEntry& entry : list_worktrees(worktree.origin())) {
      if (entry.branch != plan.branch) continue;
      throw Conflict{fmt::format("the branch {} is checked out in {}", plan.branch, entry.path.string()),
                     Hint{"switch to another branch there"}};
    }
  }
  if (clone != nullptr && plan.sparse.empty() && clone->is_settled() && !worktree.is_sparse()) {
    clone->lend(loan);
    if (worktree.check_out_if_clean(plan.commit, plan.branch)) return;
  }
  if (clone == nullptr && !plan.branch.empty() && !plan.branch_exists && plan.sparse.empty() &&
      worktree.branch_off_if_clean(plan.commit, plan.branch))
    return;
  make_ready(worktree, plan, earlier, directory);
  if (clone != nullptr) clone->lend(loan);
  worktree.check_out(plan.commit, plan.branch, plan.branch_exists);
}

// One that the user's checkout lacks is fetched over setup's network.
void check_out_submodules(const Worktree& worktree, const Plan& plan, Gateway& gateway) {
  if (worktree.clone() == nullptr) {
    // An address that a remote agent may have written is never asked with this machine's credentials.
    const Git& git = worktree.git();
    return update_submodules(plan.sandbox.traits.remote ? git.with_setting("protocol.allow", "never") : git,
                             worktree.origin().directory());
  }
  const fs::path lenders = below(worktree.project().shown(plan.slot) / "submodules", worktree.repository());
  Passage passage = plan.setup_passage;
  passage.ends_leftovers = true;
  lend_submodules(worktree.origin().directory(), lenders);
  update_submodules(
      Git::isolated(worktree.path(), [&](const Program& program) { return gateway.enter(program, passage); }),
      lenders);
}

// A linked worktree and a clone cannot become each other. What cannot be parked here is put aside later.
void retire(const Plan& plan, const PluginPath& plugins, const RunDirectory& directory,
            Journal& journal) try {
  const ProjectPaths paths{plan.root};
  const Sandbox stale{plugins, *plan.stale_sandbox};
  Outpost{stale, plan.slot, directory}.rescue();
  const bool changes_kind = stale.encloses_workspace() != Sandbox{plugins, plan.sandbox}.encloses_workspace();
  for (const std::string& path : plan.earlier_repositories) {
    const Worktree worktree = worktree_in(stale, paths, plan.slot, path);
    if (!changes_kind || worktree.health() != Health::usable) continue;
    if (!stale.is_remote()) make_usable(stale, paths);
    directory.add_kept(vacate(worktree, plan.earlier_task.value_or(plan.task)));
    worktree.remove();
  }
  demolish(stale);
} catch (const Error& error) {
  journal.notice("cannot clear the Drudger's earlier sandbox away: " + error.full_text());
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

void fill(Bench& bench, const Plan& session, Gateway& gateway, Journal& journal) {
  const RepositoryPlan& plan = bench.plan;
  const Worktree& worktree = bench.worktree;
  if (!resume_merge(bench)) {
    if (!plan.merge.empty()) bench.conflicts = merge_in(worktree, plan, plan.merge, {"--ff"});
    if (!plan.parked.empty() && (!bench.conflicts.empty() || !unpark(worktree, plan.parked))) {
      journal.notice(fmt::format("the uncommitted work in {} no longer applies, and stays parked",
                                 abbreviated(plan.parked)));
    }
  }
  check_out_submodules(worktree, session, gateway);
  if (!plan.listed) return;
  Copied copied = copy_ignored_files(worktree, plan.copy);
  bench.copied = std::move(copied.files);
  for (std::string& warning : copied.warnings) journal.notice(std::move(warning));
}

}  // namespace

std::vector<Bench> prepare(const Plan& plan, const PluginPath& plugins, Gateway& gateway,
                           const RunDirectory& directory, Journal& journal) {
  const ProjectPaths paths{plan.root};
  const TaskId earlier = plan.earlier_task.value_or(plan.task);
  const Sandbox& sandbox = gateway.sandbox();
  if (plan.stale_sandbox) retire(plan, plugins, directory, journal);
  // A release's credentials must meet nothing that another Session has left, nor be left for the next.
  const fs::path after_release = paths.drudger(plan.slot) / "after-release";
  const bool starts_afresh = plan.kind == SessionKind::release || fs::exists(after_release);
  if (starts_afresh) {
    Outpost{sandbox, plan.slot, directory}.rescue();
    demolish(sandbox);
  }
  make_usable(sandbox, paths);

  for (const std::string& path : plan.earlier_repositories) {
    if (std::ranges::count(plan.repositories, path, &RepositoryPlan::path) > 0) continue;
    const Worktree dropped = worktree_in(sandbox, paths, plan.slot, path);
    directory.add_kept(vacate(dropped, earlier));
    dropped.remove();
  }
  std::vector<Bench> benches;
  for (const RepositoryPlan& repository : plan.repositories) {
    Bench& bench =
        benches.emplace_back(Bench{repository, worktree_in(sandbox, paths, plan.slot, repository.path)});
    RepositoryPlan here = repository;
    // An agent on another machine may widen its copy, and this worktree must take whatever comes back.
    if (sandbox.is_remote()) here.sparse.clear();
    check_out(bench.worktree, here, earlier, directory);
    if (starts_afresh) bench.worktree.git().run({"clean", "-ffdxq"});
    fill(bench, plan, gateway, journal);
    clear_handback(bench.worktree.path());
  }
  if (benches.front().worktree.path() != paths.workspace(plan.slot))
    clear_handback(paths.workspace(plan.slot));
  if (plan.kind == SessionKind::release) {
    fs::create_directories(after_release.parent_path());
    write_file(after_release, "");
  } else if (starts_afresh) {
    fs::remove(after_release);
  }
  return benches;
}

}  // namespace drudge
