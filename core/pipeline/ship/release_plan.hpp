// Works out the next release from a repository's tags and commits.
#pragma once

#include "model/version.hpp"
#include "pipeline/ship/release_place.hpp"

namespace drudge {

// What is empty follows from the commits.
struct ReleaseRequest {
  std::string repo;
  std::optional<Bump> bump;
  std::string tag;
  std::string notes;
};
BOOST_DESCRIBE_STRUCT(ReleaseRequest, (), (repo, bump, tag, notes))

struct ReleasePlan {
  std::string repository;
  std::string branch;
  Commit commit;
  // The highest version so far.
  std::optional<std::string> previous;
  std::int64_t commits = 0;
  // What the commits call for; nothing when none matters to a user.
  std::optional<Bump> bump;
  // Nothing when there is nothing to release.
  std::optional<std::string> tag;
  std::string notes;
  // An earlier try has fixed the tag, the commit and the notes.
  bool begun = false;
};
BOOST_DESCRIBE_STRUCT(ReleasePlan, (),
                      (repository, branch, commit, previous, commits, bump, tag, notes, begun))

// It only fetches.
ReleasePlan plan_release(const Ledger& ledger, const Project& project, const ReleasePlace& place,
                         const ReleaseRequest& request);

// The plan must have a tag.
Release release_of(const Ledger& ledger, const Project& project, const ReleasePlan& plan,
                   const std::string& actor);

}  // namespace drudge
