// Merges, their deployments, and releases.
#pragma once

#include "ledger/ledger.hpp"
#include "model/shipping.hpp"

namespace drudge {

std::vector<Landing> landings_in(const Ledger& ledger, ProjectId project);
// It replaces the earlier one of its branch.
void save_landing(Transaction& transaction, const Landing& landing);
// These leave a newer merge into the same branch as it is.
void mark_followed(Transaction& transaction, const Landing& landing);
void set_release_time(Transaction& transaction, const Landing& landing, std::optional<Instant> time);

// Newest first; -1 for all.
std::vector<Deployment> deployments_in(const Ledger& ledger, ProjectId project, int limit = -1);
// The oldest merge first.
std::vector<Deployment> followed_deployments(const Ledger& ledger, ProjectId project);
// The first failure under that name which the Task was made to fix.
std::optional<Deployment> deployment_fixed_by(const Ledger& ledger, const std::string& name,
                                              const TaskId& task);
// The fix for that name and branch, if one is open or was merged after `merged_at`.
std::optional<TaskId> fix_under_way(const Ledger& ledger, const Deployment& deployment);
void save_deployment(Transaction& transaction, const Deployment& deployment);

// Newest first; -1 for all.
std::vector<Release> releases_in(const Ledger& ledger, ProjectId project, int limit = -1);
// Those with a time for their next try, oldest first.
std::vector<Release> unfinished_releases(const Ledger& ledger, ProjectId project);
std::optional<Release> find_release(const Ledger& ledger, ProjectId project, const std::string& repository,
                                    const std::string& tag);
void save_release(Transaction& transaction, const Release& release);

std::optional<ReleaseRun> release_run_of(const Ledger& ledger, const TaskId& task);
inline bool awaits_publishing(const Ledger& ledger, const TaskId& task) {
  return release_run_of(ledger, task).value_or(ReleaseRun{}).awaits_publishing();
}
std::optional<TaskId> open_release_run(const Ledger& ledger, ProjectId project,
                                       const std::string& repository);
void save_release_run(Transaction& transaction, const ReleaseRun& run);

// The procedure that the last agent to release the repository wrote down; empty when none has.
std::string playbook_of(const Ledger& ledger, ProjectId project, const std::string& repository);
void save_playbook(Transaction& transaction, ProjectId project, const std::string& repository,
                   const std::string& text);

}  // namespace drudge
