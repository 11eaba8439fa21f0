#include "ledger/hooks.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {
namespace {

constexpr int runs_kept = 1000;

}  // namespace

std::vector<ProjectId> projects_owing_hooks(const Ledger& ledger) {
  return rows::column<ProjectId>(ledger,
                                 "SELECT project_id FROM hook_causes UNION "
                                 "SELECT project_id FROM hook_runs WHERE state IN ('waiting', 'running')");
}

std::vector<HookCause> take_hook_causes(Transaction& transaction, ProjectId project) {
  auto causes = rows::select<HookCause>(transaction.ledger(),
                                        "hook_causes WHERE project_id = ? ORDER BY serial", project);
  rows::execute(transaction, "DELETE FROM hook_causes WHERE project_id = ?", project);
  return causes;
}

bool has_hook_causes(const Ledger& ledger, ProjectId project) {
  return rows::number(ledger, "SELECT 1 FROM hook_causes WHERE project_id = ?", project) != 0;
}

std::optional<HookRun> next_hook_run(const Ledger& ledger, ProjectId project) {
  return rows::select_one<HookRun>(
      ledger, "hook_runs WHERE project_id = ? AND state IN ('waiting', 'running') ORDER BY id LIMIT 1",
      project);
}

HookRun get_hook_run(const Ledger& ledger, std::int64_t id) {
  if (auto run = rows::select_one<HookRun>(ledger, "hook_runs WHERE id = ?", id)) return std::move(*run);
  throw NotFound{fmt::format("there is no hook run {}", id), Hint{"run: drudge hook list"}};
}

std::vector<HookRun> hook_runs(const Ledger& ledger, ProjectId project) {
  return rows::select<HookRun>(ledger, "hook_runs WHERE project_id = ? ORDER BY id DESC", project);
}

std::vector<HookRun> failing_hooks(const Ledger& ledger, std::optional<ProjectId> project, Instant since) {
  return rows::select<HookRun>(
      ledger,
      "hook_runs WHERE id IN (SELECT max(id) FROM hook_runs GROUP BY project_id, hook) "
      "AND state IN ('failed', 'timed_out', 'interrupted') "
      "AND ifnull(?, project_id) = project_id AND created >= ?",
      project, since);
}

void add_hook_run(Transaction& transaction, HookRun run) {
  run.id = next_number(transaction, "hook");
  run.created = transaction.time();
  rows::insert(transaction, "hook_runs", run);
  rows::execute(transaction, "DELETE FROM hook_runs WHERE id <= ? AND state NOT IN ('waiting', 'running')",
                run.id - runs_kept);
}

void save_hook_run(Transaction& transaction, const HookRun& run) {
  rows::save(transaction, "hook_runs", "id", run);
  if (!run.has_ended()) return;
  log_event(transaction, "hook.ended", run.task_id,
            {{"id", run.id}, {"hook", run.hook}, {"state", name_of(run.state)}});
}

}  // namespace drudge
