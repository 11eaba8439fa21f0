#include "pipeline/polish.hpp"

#include "ledger/contests.hpp"
#include "pipeline/record.hpp"
#include "workspace/commits.hpp"
#include "workspace/repository.hpp"

namespace drudge {

Strings attribution_of(const Ledger& ledger, const TaskId& task) {
  Strings patterns;
  for (const Session& session : sessions_for(ledger, task)) {
    for (const std::string& pattern : session.attribution) {
      if (!contains(patterns, pattern)) patterns.push_back(pattern);
    }
  }
  return patterns;
}

void polish_changes(Site& site, const Project& project, Facts facts) {
  const Strings attribution = attribution_of(site.ledger, facts.task.id);
  for (Change& change : facts.changes) {
    if (!change.needs_merging() || change.polished) continue;
    const Git git = project.git(change.repository);
    // After a crash the branch may have been rewritten already.
    if (git.tip(change.branch) != change.head) refresh(git, change);
    if (const Commit head = polish(git, change, attribution); head != change.head) {
      git.run(
          {"update-ref", "-m", "drudge: polish", "refs/heads/" + change.branch, head.text, change.head.text});
      change.head = head;
    }
    change.polished = true;
  }
  record(site.ledger, facts.task, facts.changes, "task.polished");
}

}  // namespace drudge
