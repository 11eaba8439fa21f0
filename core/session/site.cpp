#include "session/site.hpp"

#include <algorithm>

#include "config/load.hpp"
#include "ledger/projects.hpp"

namespace drudge {
namespace {

ProjectRecord wanted_record(const Ledger& ledger, const fs::path& root, const std::string& name) {
  const std::vector<ProjectRecord> all = list_projects(ledger);
  const auto named = [&](const std::string& text) {
    return std::ranges::find_if(all,
                                [&](const ProjectRecord& other) { return lower(other.name) == lower(text); });
  };
  const auto here = std::ranges::find(all, root, &ProjectRecord::root);
  const auto namesake = named(name);
  if (here != all.end())
    return namesake == all.end() || namesake == here ? ProjectRecord{here->id, name, root} : *here;
  // A project whose directory has gone has moved here, with its Tasks.
  if (namesake != all.end() && !fs::exists(namesake->root)) return {namesake->id, name, root};
  std::string free = name;
  for (int number = 2; named(free) != all.end(); ++number) free = fmt::format("{}-{}", name, number);
  return {0, free, root};
}

}  // namespace

Project project_of(const Site& site, const Task& task) {
  if (!task.project_id) {
    throw Invalid{fmt::format("{} belongs to no project", task.id),
                  Hint{"run drudge init in its repository, and run the task from there"}};
  }
  const ProjectRecord record = get_project(site.ledger, *task.project_id);
  return {record, load_project_settings(load_machine_settings(site.home), record.root)};
}

ProjectRecord register_project(Ledger& ledger, const fs::path& root, const std::string& name) {
  const auto known = project_at(ledger, root);
  if (known && (known->name == name || known->name == wanted_record(ledger, root, name).name)) return *known;
  Transaction transaction{ledger};
  ProjectRecord record = wanted_record(ledger, root, name);
  save_project(transaction, record);
  transaction.commit();
  return record;
}

}  // namespace drudge
