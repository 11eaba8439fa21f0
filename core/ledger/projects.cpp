#include "ledger/projects.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {

std::vector<ProjectRecord> list_projects(const Ledger& ledger) {
  return rows::select<ProjectRecord>(ledger, "projects ORDER BY name");
}

ProjectRecord get_project(const Ledger& ledger, ProjectId id) {
  if (auto project = rows::select_one<ProjectRecord>(ledger, "projects WHERE id = ?", id))
    return std::move(*project);
  throw NotFound{"the project has been removed", Hint{"run: drudge init"}};
}

ProjectRecord project_named(const Ledger& ledger, std::string_view name) {
  if (auto project = rows::select_one<ProjectRecord>(ledger, "projects WHERE name = ?", name))
    return std::move(*project);
  const auto close = nearest(name, rows::column<std::string>(ledger, "SELECT name FROM projects"));
  throw NotFound{
      fmt::format("there is no project named {}", name),
      Hint{close ? fmt::format("did you mean {}? Run: drudge project list", *close) : "run: drudge init"}};
}

std::optional<ProjectRecord> project_at(const Ledger& ledger, const fs::path& root) {
  return rows::select_one<ProjectRecord>(ledger, "projects WHERE root = ?", root);
}

void save_project(Transaction& transaction, ProjectRecord& project) {
  const bool is_new = project.id == 0;
  if (is_new) project.id = next_number(transaction, "project");
  if (const fs::path before = is_new ? project.root : get_project(transaction.ledger(), project.id).root;
      before != project.root) {
    rows::execute(transaction,
                  "UPDATE sessions SET run_dir = ?1 || substr(run_dir, length(?2) + 1) WHERE instr(run_dir, "
                  "?2 || '/.drudge/') = 1",
                  project.root, before);
  }
  rows::save(transaction, "projects", "id", project);
  log_event(transaction, is_new ? "project.registered" : "project.updated", {},
            json::from(project).get_object());
}

void remove_project(Transaction& transaction, const ProjectRecord& project) {
  rows::execute(transaction, "DELETE FROM projects WHERE id = ?", project.id);
  log_event(transaction, "project.removed", {}, json::from(project).get_object());
}

std::vector<Drudger> list_drudgers(const Ledger& ledger) {
  return rows::select<Drudger>(ledger, "drudgers ORDER BY project_id, slot");
}

std::optional<Drudger> find_drudger(const Ledger& ledger, ProjectId project, int slot) {
  return rows::select_one<Drudger>(ledger, "drudgers WHERE project_id = ? AND slot = ?", project, slot);
}

std::optional<Drudger> drudger_occupied_by(const Ledger& ledger, const TaskId& task) {
  return rows::select_one<Drudger>(ledger, "drudgers WHERE session_id IS NOT NULL AND last_task_id = ?",
                                   task);
}

void save_drudger(Transaction& transaction, const Drudger& drudger) {
  rows::save(transaction, "drudgers", "project_id, slot", drudger);
}

void remove_drudger(Transaction& transaction, const Drudger& drudger) {
  rows::execute(transaction, "DELETE FROM drudgers WHERE project_id = ? AND slot = ?", drudger.project_id,
                drudger.slot);
  log_event(transaction, "drudger.nuked", {}, {{"project_id", drudger.project_id}, {"slot", drudger.slot}});
}

}  // namespace drudge
