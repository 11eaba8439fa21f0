// Issues, pull requests, Effects and polls in the ledger.
#pragma once

#include "ledger/ledger.hpp"
#include "model/forge_links.hpp"

namespace drudge {

std::string installation_id(const Ledger& ledger);

std::vector<IssueLink> issues_in(const Ledger& ledger, ProjectId project, const std::string& repository);
std::optional<IssueLink> issue_of(const Ledger& ledger, const TaskId& task);
void save_issue(Transaction& transaction, const IssueLink& issue);
// The Tasks of the issues with this number, or else of the pull requests, in one project or in all.
std::vector<TaskId> tasks_numbered(const Ledger& ledger, std::optional<ProjectId> project, int number);
// The newest Task of the issue or pull request at this address.
std::optional<TaskId> task_at_url(const Ledger& ledger, std::string_view url);

// Oldest first, those of earlier runs too.
std::vector<PullLink> pulls_of(const Ledger& ledger, const TaskId& task);
// All that are not settled, or with `all` those too.
std::vector<PullLink> pulls_in(const Ledger& ledger, std::optional<ProjectId> project, bool all = false);
void save_pull(Transaction& transaction, const PullLink& pull);

std::optional<Display> display_of(const Ledger& ledger, const TaskId& task);
void save_display(Transaction& transaction, const Display& display);

std::optional<Effect> find_effect(const Ledger& ledger, std::string_view key);
void save_effect(Transaction& transaction, const Effect& effect);
// What `forge publish` has queued for the repository and not yet published, oldest first.
std::vector<Effect> queued_comments(const Ledger& ledger, std::string_view repository);

ForgeHealth forge_health(const Ledger& ledger, const std::string& url);
void save_forge_health(Transaction& transaction, const ForgeHealth& health);

// One that has never run is due.
Poll poll_of(const Ledger& ledger, ProjectId project);
std::vector<Poll> list_polls(const Ledger& ledger);
void save_poll(Transaction& transaction, const Poll& poll);

// The project's Tasks that have an event after `seq`.
std::vector<TaskId> tasks_with_news(const Ledger& ledger, ProjectId project, std::int64_t seq,
                                    int limit = -1);
// Its Tasks that wait for their checks or stand in a merge line, those in a line first.
std::vector<TaskId> tasks_on_the_move(const Ledger& ledger, ProjectId project);
// Those that an agent has suggested while it worked on `origin`, and that have no issue.
std::vector<TaskId> unfiled_follow_ups(const Ledger& ledger, const TaskId& origin);
bool is_resolving_a_conflict(const Ledger& ledger, ProjectId project);

}  // namespace drudge
