// Publishes a release exactly once.
#pragma once

#include "pipeline/ship/release_plan.hpp"

namespace drudge {

struct Publication {
  std::string repository;
  // The latest release, whether or not this call has published it. Nothing when there has never been one.
  std::optional<std::string> tag;
  Commit commit;
  std::optional<std::string> url;
  std::string notes;
  bool published = false;
};
BOOST_DESCRIBE_STRUCT(Publication, (), (repository, tag, commit, url, notes, published))

// A release that was begun is finished in place of a new one.
Publication publish_release(Site& site, const Project& project, const ReleaseRequest& request,
                            const std::string& actor);

// One process at a time releases in a project. It is taken after a Task's lock.
FileLock lock_releases(const Ledger& ledger, ProjectId project);
// Records the release, publishes it, and announces it. A failure is recorded too, and thrown.
void complete_release(Ledger& ledger, const Project& project, const ReleasePlace& place, Release& release);

// Nothing for a failure that needs a person.
std::optional<Instant> next_try(const Error& error, Instant began);

}  // namespace drudge
