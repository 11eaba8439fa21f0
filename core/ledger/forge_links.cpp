#include "ledger/forge_links.hpp"

#include "ledger/rows.hpp"

namespace drudge {

std::string installation_id(const Ledger& ledger) {
  return fmt::format("{:x}", rows::number(ledger, "SELECT value FROM counters WHERE name = 'installation'"));
}

std::vector<IssueLink> issues_in(const Ledger& ledger, ProjectId project, const std::string& repository) {
  return rows::select<IssueLink>(ledger, "issues WHERE project_id = ? AND repository = ? ORDER BY number",
                                 project, repository);
}

std::optional<IssueLink> issue_of(const Ledger& ledger, const TaskId& task) {
  return rows::select_one<IssueLink>(ledger, "issues WHERE task_id = ?", task);
}

void save_issue(Transaction& transaction, const IssueLink& issue) {
  rows::save(transaction, "issues", "project_id, repository, number", issue);
}

std::vector<TaskId> tasks_numbered(const Ledger& ledger, std::optional<ProjectId> project, int number) {
  auto found = rows::column<TaskId>(ledger,
                                    "SELECT task_id FROM issues WHERE number = ?1 AND task_id IS NOT "
                                    "NULL AND (?2 IS NULL OR project_id = ?2)",
                                    number, project);
  if (!found.empty()) return found;
  return rows::column<TaskId>(ledger,
                              "SELECT task_id, max(pulls.rowid) FROM pulls CROSS JOIN tasks ON id = task_id "
                              "WHERE number = ?1 AND (?2 IS NULL OR project_id = ?2) GROUP BY url",
                              number, project);
}

std::optional<TaskId> task_at_url(const Ledger& ledger, std::string_view url) {
  const auto found =
      rows::column<TaskId>(ledger,
                           "SELECT task_id, 0 FROM issues WHERE url = ?1 AND task_id IS NOT NULL UNION ALL "
                           "SELECT task_id, rowid FROM pulls WHERE url = ?1 ORDER BY 2 DESC",
                           url);
  return found.empty() ? std::nullopt : std::optional{found.front()};
}

std::vector<PullLink> pulls_of(const Ledger& ledger, const TaskId& task) {
  return rows::select<PullLink>(ledger, "pulls WHERE task_id = ? ORDER BY rowid", task);
}

std::vector<PullLink> pulls_in(const Ledger& ledger, std::optional<ProjectId> project, bool all) {
  return rows::select<PullLink>(
      ledger,
      fmt::format(
          "pulls {} (?1 IS NULL OR ?1 = (SELECT project_id FROM tasks WHERE id = task_id)) ORDER BY rowid",
          all ? "WHERE" : "INDEXED BY pulls_in_care WHERE care != 'settled' AND"),
      project);
}

void save_pull(Transaction& transaction, const PullLink& pull) {
  rows::save(transaction, "pulls", "task_id, repository, branch", pull);
}

std::optional<Display> display_of(const Ledger& ledger, const TaskId& task) {
  return rows::select_one<Display>(ledger, "displays WHERE task_id = ?", task);
}

void save_display(Transaction& transaction, const Display& display) {
  rows::save(transaction, "displays", "task_id", display);
}

std::optional<Effect> find_effect(const Ledger& ledger, std::string_view key) {
  return rows::select_one<Effect>(ledger, "effects WHERE key = ?", key);
}

void save_effect(Transaction& transaction, const Effect& effect) {
  rows::save(transaction, "effects", "key", effect);
}

std::vector<Effect> queued_comments(const Ledger& ledger, std::string_view repository) {
  return rows::select<Effect>(ledger, "effects WHERE state != 'published' AND repository = ? ORDER BY rowid",
                              repository);
}

ForgeHealth forge_health(const Ledger& ledger, const std::string& url) {
  return rows::select_one<ForgeHealth>(ledger, "forges WHERE url = ?", url).value_or(ForgeHealth{url});
}

void save_forge_health(Transaction& transaction, const ForgeHealth& health) {
  rows::save(transaction, "forges", "url", health);
}

Poll poll_of(const Ledger& ledger, ProjectId project) {
  return rows::select_one<Poll>(ledger, "polls WHERE project_id = ?", project).value_or(Poll{project});
}

std::vector<Poll> list_polls(const Ledger& ledger) { return rows::select<Poll>(ledger, "polls"); }

void save_poll(Transaction& transaction, const Poll& poll) {
  rows::save(transaction, "polls", "project_id", poll);
}

std::vector<TaskId> tasks_with_news(const Ledger& ledger, ProjectId project, std::int64_t seq, int limit) {
  return rows::column<TaskId>(ledger,
                              "SELECT DISTINCT id FROM events NOT INDEXED CROSS JOIN tasks ON id = task_id "
                              "WHERE seq > ? AND project_id = ? LIMIT ?",
                              seq, project, limit);
}

std::vector<TaskId> tasks_on_the_move(const Ledger& ledger, ProjectId project) {
  return rows::column<TaskId>(ledger,
                              "SELECT id FROM (SELECT id, line_place, serial FROM tasks WHERE project_id = "
                              "?1 AND phase = 'ci_running' UNION ALL "
                              "SELECT id, line_place, serial FROM tasks WHERE project_id = ?1 AND status = "
                              "'ACCEPTED' AND phase = 'merging') "
                              "ORDER BY line_place NULLS LAST, serial",
                              project);
}

std::vector<TaskId> unfiled_follow_ups(const Ledger& ledger, const TaskId& origin) {
  return rows::column<TaskId>(ledger,
                              "SELECT id FROM tasks WHERE seed_key != '' AND seed_key > ?1 || ':' AND "
                              "seed_key < ?1 || ';' AND status NOT IN ('DONE', 'CANCELLED') "
                              "AND NOT EXISTS (SELECT 1 FROM issues WHERE task_id = id) ORDER BY serial",
                              "follow-up:" + origin.text);
}

bool is_resolving_a_conflict(const Ledger& ledger, ProjectId project) {
  return rows::number(
             ledger,
             R"(SELECT 1 FROM tasks WHERE project_id = ? AND status = 'IN_PROGRESS' AND phase = 'retrying' AND "order" ->> 'kind' = 'conflict')",
             project) != 0;
}

}  // namespace drudge
