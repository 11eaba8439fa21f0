#include "session/collect.hpp"

#include <algorithm>

#include "session/leftovers.hpp"
#include "workspace/parking.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

// The Change follows the agent to a rescue branch, unless that would drop commits of its own branch.
std::vector<Kept> follow_head(const Worktree& worktree, const Commit& head, Change& change) {
  const Git& git = worktree.origin();
  const Commit tip = git.tip(change.branch);
  const Commit base = git.resolve(change.base_ref());
  if (head.empty() || (!tip.empty() && git.is_ancestor(head, tip)) ||
      (!base.empty() && git.is_ancestor(head, base)))
    return {};
  const Kept rescued = rescue(worktree, head, change.task_id, change.branch);
  if (tip.empty() || git.is_ancestor(tip, head)) {
    if (!tip.empty()) delete_branch(git, change.branch, tip);
    change.branch = rescued.ref.substr(std::string_view{"refs/heads/"}.size());
  }
  return {rescued};
}

// An agent may reset or amend away commits that an earlier Session or a person made.
std::vector<Kept> read_branch(const Worktree& worktree, Change& change) {
  const Commit before = change.head;
  const bool had_work = change.has_work();
  refresh(worktree.origin(), change);
  return had_work ? pin_if_unreachable(worktree, before, change.task_id) : std::vector<Kept>{};
}

void collect_work(const Worktree& worktree, const TaskId& task, Change* change, const Provided& provided,
                  std::vector<Kept>& kept) {
  const auto keep = [&](std::vector<Kept> more) { std::ranges::move(more, std::back_inserter(kept)); };
  const Clone* clone = worktree.clone();
  TreeStatus status = read_status(worktree.git());
  leave_out(status, worktree.path(), provided);
  const std::vector<Commit> others =
      clone != nullptr ? clone->bring_back(status.head) : std::vector<Commit>{};
  const Parked parked = park(worktree, status, task);
  keep(parked.kept);
  if (change == nullptr) {
    keep(pin_if_unreachable(worktree, status.head, task));
  } else {
    change->parked = parked.leftovers;
    // A person may have moved the branch, which a clone does not hold for itself.
    const bool is_astray = status.branch != change->branch || std::ranges::count(others, status.head) > 0;
    if (is_astray) keep(follow_head(worktree, status.head, *change));
  }
  for (const Commit& commit : others) keep(pin_if_unreachable(worktree, commit, task));
}

}  // namespace

std::vector<Kept> collect(const Worktree& worktree, const TaskId& task, Change* change, Stage reached,
                          const Provided& provided) {
  std::vector<Kept> kept;
  const auto keep = [&](std::vector<Kept> more) { std::ranges::move(more, std::back_inserter(kept)); };
  const bool agent_ran = reached >= Stage::agent;
  if (worktree.health() != Health::usable) {
    keep(salvage(worktree, task));
  } else if (reached == Stage::workspace) {
    keep(vacate(worktree, task));
  } else {
    if (const Clone* clone = worktree.clone()) clone->restore_settings();
    worktree.clear_debris(change != nullptr ? change->branch : "");
    try {
      // What only setup or verify made is worth nothing.
      if (agent_ran) collect_work(worktree, task, change, provided, kept);
    } catch (const OutsideFailure& failure) {
      keep(give_up_on(worktree, task, failure));
    }
  }
  if (change != nullptr && agent_ran) keep(read_branch(worktree, *change));
  return kept;
}

void clean(const Worktree& worktree, const Change* change) {
  if (worktree.health() != Health::usable) return;
  const Clone* clone = worktree.clone();
  worktree.reset(change != nullptr  ? change->base
                 : clone != nullptr ? clone->loan().commit
                                    : worktree.origin().resolve("HEAD"));
}

}  // namespace drudge
