// Makes the commit that a base branch would move to. It uses no work tree and moves no ref.
#pragma once

#include "model/change.hpp"
#include "workspace/git.hpp"

namespace drudge {

struct Candidate {
  // Empty when there are conflicts; `onto` itself when the base has the work already.
  Commit commit;
  Strings conflicts;
  // It holds exactly the files of the Change's head, so the head's checks hold for it.
  bool same_files = false;
};

// The files in which two commits conflict.
Strings conflicts_between(const Git& git, const Commit& ours, const Commit& theirs);
// What to merge into the Change to bring it up to `base`. The branch may not hold what the Change was cut
// from: a blocker was squashed, or a person rewrote history. Then it is a commit with the files of `base` and
// both histories, so that only the Change's own work is merged.
Commit base_to_merge(const Git& git, const Change& change, const Commit& base);

// The Change's head with `onto` merged in, for a forge to check and merge.
Candidate make_update(const Git& git, const Change& change, const Commit& onto);

Candidate make_candidate(const Git& git, const Change& change, const Commit& onto, MergeMethod method,
                         const std::string& message);

}  // namespace drudge
