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

Candidate make_candidate(const Git& git, const Change& change, const Commit& onto, MergeMethod method,
                         const std::string& message);

}  // namespace drudge
