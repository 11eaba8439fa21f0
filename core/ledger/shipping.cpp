#include "ledger/shipping.hpp"

#include "ledger/rows.hpp"

namespace drudge {
namespace {

template <class Value>
void update_landing(Transaction& transaction, const Landing& landing, std::string_view column,
                    const Value& value) {
  rows::execute(transaction,
                fmt::format("UPDATE landings SET {} = ? WHERE project_id = ? AND repository = ? AND branch = "
                            "? AND [commit] = ?",
                            column),
                value, landing.project_id, landing.repository, landing.branch, landing.commit);
}

template <class T>
std::optional<T> first_of(std::vector<T> found) {
  return found.empty() ? std::nullopt : std::optional{std::move(found.front())};
}

}  // namespace

std::vector<Landing> landings_in(const Ledger& ledger, ProjectId project) {
  return rows::select<Landing>(ledger, "landings WHERE project_id = ?", project);
}

void save_landing(Transaction& transaction, const Landing& landing) {
  rows::save(transaction, "landings", "project_id, repository, branch", landing);
}

void mark_followed(Transaction& transaction, const Landing& landing) {
  update_landing(transaction, landing, "followed", true);
}

void set_release_time(Transaction& transaction, const Landing& landing, std::optional<Instant> time) {
  update_landing(transaction, landing, "release_at", time);
}

std::vector<Deployment> deployments_in(const Ledger& ledger, ProjectId project, int limit) {
  return rows::select<Deployment>(
      ledger, "deployments WHERE project_id = ? ORDER BY merged_at DESC, rowid DESC LIMIT ?", project, limit);
}

std::vector<Deployment> followed_deployments(const Ledger& ledger, ProjectId project) {
  return rows::select<Deployment>(ledger,
                                  "deployments INDEXED BY followed_deployments WHERE project_id = ? AND "
                                  "next_at IS NOT NULL ORDER BY merged_at",
                                  project);
}

std::optional<Deployment> deployment_fixed_by(const Ledger& ledger, const std::string& name,
                                              const TaskId& task) {
  return rows::select_one<Deployment>(ledger, "deployments WHERE fix_task_id = ? AND name = ? ORDER BY rowid",
                                      task, name);
}

std::optional<TaskId> fix_under_way(const Ledger& ledger, const Deployment& deployment) {
  return first_of(rows::column<TaskId>(
      ledger,
      "SELECT t.id FROM deployments d INDEXED BY deployments_by_fix JOIN tasks t ON t.id = d.fix_task_id "
      "WHERE d.fix_task_id IS NOT NULL AND d.project_id = ? AND d.name = ? AND d.branch = ? AND t.id != ? "
      "AND (t.status NOT IN ('DONE', 'CANCELLED') OR (t.phase = 'merged' AND t.updated_at > ?))",
      deployment.project_id, deployment.name, deployment.branch, deployment.task_id, deployment.merged_at));
}

void save_deployment(Transaction& transaction, const Deployment& deployment) {
  rows::save(transaction, "deployments", "project_id, name, [commit]", deployment);
}

std::vector<Release> releases_in(const Ledger& ledger, ProjectId project, int limit) {
  return rows::select<Release>(
      ledger, "releases WHERE project_id = ? ORDER BY created DESC, rowid DESC LIMIT ?", project, limit);
}

std::vector<Release> unfinished_releases(const Ledger& ledger, ProjectId project) {
  return rows::select<Release>(
      ledger, "releases WHERE project_id = ? AND retry_at IS NOT NULL ORDER BY created", project);
}

std::optional<Release> find_release(const Ledger& ledger, ProjectId project, const std::string& repository,
                                    const std::string& tag) {
  return rows::select_one<Release>(ledger, "releases WHERE project_id = ? AND repository = ? AND tag = ?",
                                   project, repository, tag);
}

void save_release(Transaction& transaction, const Release& release) {
  rows::save(transaction, "releases", "project_id, repository, tag", release);
}

std::optional<ReleaseRun> release_run_of(const Ledger& ledger, const TaskId& task) {
  return rows::select_one<ReleaseRun>(ledger, "release_runs WHERE task_id = ?", task);
}

std::optional<TaskId> open_release_run(const Ledger& ledger, ProjectId project,
                                       const std::string& repository) {
  return first_of(
      rows::column<TaskId>(ledger,
                           "SELECT id FROM release_runs CROSS JOIN tasks ON id = task_id WHERE NOT published "
                           "AND repository = ? AND project_id = ? AND status NOT IN ('DONE', 'CANCELLED')",
                           repository, project));
}

void save_release_run(Transaction& transaction, const ReleaseRun& run) {
  rows::save(transaction, "release_runs", "task_id", run);
}

std::string playbook_of(const Ledger& ledger, ProjectId project, const std::string& repository) {
  return first_of(rows::column<std::string>(
                      ledger, "SELECT text FROM playbooks WHERE project_id = ? AND repository = ?", project,
                      repository))
      .value_or("");
}

void save_playbook(Transaction& transaction, ProjectId project, const std::string& repository,
                   const std::string& text) {
  rows::execute(transaction, "INSERT INTO playbooks VALUES (?, ?, ?)", project, repository, text);
}

}  // namespace drudge
