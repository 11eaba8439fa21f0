// A Task's work in one repository, and the decisions about it.
#pragma once

#include <map>

#include "model/ids.hpp"
#include "util/time.hpp"

namespace drudge {

enum class MergeMethod { squash, merge, rebase };
BOOST_DESCRIBE_ENUM(MergeMethod, squash, merge, rebase)

struct Change {
  TaskId task_id;
  // The repository's path in the project.
  std::string repository;
  std::string branch;
  std::string base_branch;
  // The newest commit of the base branch that the work holds.
  Commit base;
  Commit head;
  // Uncommitted work that the next writing Session gets back.
  Commit parked;
  // The commits up to `head` are free of attribution, and signed if the repository asks for that.
  bool polished = false;
  // The head on which the verify commands passed.
  Commit verified;
  // What the base branch is to be moved from and to. Both are recorded before it moves.
  Commit onto;
  Commit candidate;
  bool candidate_verified = false;
  Commit merged;
  // The head of the unmerged blocker that it was cut from, under merge.stack.
  Commit stacked_on;
  // With a forge: the remote whose base branch counts, and the head that the branch was last known to have
  // there.
  std::string remote;
  Commit pushed;

  bool has_work() const { return head != base; }
  bool is_begun() const { return has_work() || !parked.empty(); }
  bool is_merged() const { return !merged.empty(); }
  std::string base_ref() const {
    return remote.empty() ? "refs/heads/" + base_branch
                          : fmt::format("refs/remotes/{}/{}", remote, base_branch);
  }
  bool is_stacked() const { return !stacked_on.empty(); }
  // Its work is still measured from its blocker's head, which the base branch may never hold.
  bool stands_on_blocker() const { return is_stacked() && base == stacked_on; }
  bool needs_merging() const { return has_work() && merged.empty(); }
  void drop_candidate() {
    onto = candidate = {};
    candidate_verified = false;
  }
};
BOOST_DESCRIBE_STRUCT(Change, (),
                      (task_id, repository, branch, base_branch, base, head, parked, polished, verified, onto,
                       candidate, candidate_verified, merged, stacked_on, remote, pushed))

using Changes = std::vector<Change>;
// By repository.
using Commits = std::map<std::string, Commit>;

// Work that is not on the Task's branch: parked leftovers, a rescue branch, an earlier run's branch.
struct Kept {
  TaskId task_id;
  std::string repository;
  // A ref, or the directory to which a nested repository was moved.
  std::string ref;
  Commit commit;
  std::string why;
};
BOOST_DESCRIBE_STRUCT(Kept, (), (task_id, repository, ref, commit, why))

enum class Verdict { accept, retry, cancel };
BOOST_DESCRIBE_ENUM(Verdict, accept, retry, cancel)

struct Decision {
  TaskId task_id;
  Verdict decision = Verdict::accept;
  std::string actor;
  std::string reason;
  Commits heads;
  Instant created;
};
BOOST_DESCRIBE_STRUCT(Decision, (), (task_id, decision, actor, reason, heads, created))

}  // namespace drudge
