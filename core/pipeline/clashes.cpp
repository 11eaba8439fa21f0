#include "pipeline/clashes.hpp"

#include "ledger/changes.hpp"
#include "ledger/clashes.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "util/error.hpp"
#include "util/log.hpp"
#include "workspace/candidate.hpp"

namespace drudge {
namespace {

// Each takes a git command.
constexpr int most_rivals = 100;

bool are_in_order(const Ledger& ledger, const Change& ours, const Change& theirs) {
  return (ours.is_stacked() && !dependency_chain(ledger, ours.task_id, theirs.task_id).empty()) ||
         (theirs.is_stacked() && !dependency_chain(ledger, theirs.task_id, ours.task_id).empty());
}

}  // namespace

void note_clashes(Ledger& ledger, const Task& task) try {
  std::vector<Clash> clashes;
  for (const Change& ours : changes_of(ledger, task.id)) {
    if (!ours.needs_merging()) continue;
    const Git git{below(get_project(ledger, *task.project_id).root, ours.repository)};
    for (const Change& theirs : rivals_of(ledger, *task.project_id, ours, most_rivals)) {
      Strings files =
          are_in_order(ledger, ours, theirs) ? Strings{} : conflicts_between(git, ours.head, theirs.head);
      if (!files.empty())
        clashes.push_back(
            {task.id, theirs.task_id, ours.repository, ours.head, theirs.head, std::move(files)});
    }
  }
  if (clashes.empty()) return;
  Transaction transaction{ledger};
  for (const Clash& clash : clashes) record_clash(transaction, clash);
  transaction.commit();
} catch (const OutsideFailure& error) {
  log(LogLevel::info, fmt::format("cannot tell what {} conflicts with: {}", task.id, error.what()));
}

}  // namespace drudge
