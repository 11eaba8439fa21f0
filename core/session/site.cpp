#include "session/site.hpp"

#include <unistd.h>

#include <algorithm>

#include "config/load.hpp"
#include "ledger/projects.hpp"
#include "session/daemon_record.hpp"
#include "session/last_good.hpp"
#include "session/liveness.hpp"

namespace drudge {
namespace {

// Holds the path at which the project was registered, and moves with its directory.
fs::path root_marker(const fs::path& root) { return ProjectPaths{root}.state() / "root"; }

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
  const fs::path earlier = fs::exists(root_marker(root)) ? read_file(root_marker(root)) : "";
  if (const auto moved = std::ranges::find(all, earlier, &ProjectRecord::root);
      moved != all.end() && !fs::exists(earlier)) {
    return {moved->id, namesake == all.end() ? name : moved->name, root};
  }
  if (namesake != all.end() && !fs::exists(namesake->root)) return {namesake->id, name, root};
  std::string free = name;
  for (int number = 2; named(free) != all.end(); ++number) free = fmt::format("{}-{}", name, number);
  return {0, free, root};
}

}  // namespace

Project load_project(const Site& site, const ProjectRecord& record) {
  const bool is_scheduled = find_daemon(site.ledger).has_value();
  try {
    return {record, is_scheduled ? check_and_keep(site, record)
                                 : load_project_settings(load_machine_settings(site.home), record.root)};
  } catch (const Error&) {
    auto kept = is_scheduled ? last_good_settings(site.ledger, record) : std::nullopt;
    if (!kept) throw;
    return {record, std::move(*kept)};
  }
}

Project project_of(const Site& site, const Task& task) {
  if (!task.project_id) {
    throw Invalid{fmt::format("{} belongs to no project", task.id),
                  Hint{"run drudge init in its repository, and run the task from there"}};
  }
  return load_project(site, get_project(site.ledger, *task.project_id));
}

pid_t spawn_internal(const Site& site, const std::string& role, const std::string& subject,
                     const std::vector<int>& descriptors) {
  Environment env = without(current_environment(), {session_variable});
  env["DRUDGE_HOME"] = site.home;
  if (env.contains("DRUDGE_PLUGIN_PATH")) {
    Strings folders = split(env["DRUDGE_PLUGIN_PATH"], ':');
    std::erase(folders, "");
    for (std::string& folder : folders) folder = fs::absolute(folder);
    env["DRUDGE_PLUGIN_PATH"] = join(folders, ":");
  }
  return spawn({{own_program(), "internal", role, site.ledger.file(), subject}, "/", env}, descriptors);
}

// The file names its holder for as long as that lives.
TaskLock::TaskLock(const Ledger& ledger, const TaskId& task) : lock_{FileLock::acquire(file(ledger, task))} {
  if (const std::string dead = lock_.fd().read_some().value_or(""); !dead.empty()) wait_for_git_of(dead);
  lseek(lock_.fd().get(), 0, SEEK_SET);
  lock_.fd().write_some(git_caller());
}

TaskLock::~TaskLock() { [[maybe_unused]] const int failed = ftruncate(lock_.fd().get(), 0); }

ProjectRecord register_project(Ledger& ledger, const fs::path& root, const std::string& name) {
  const auto known = project_at(ledger, root);
  const bool is_current =
      known && (known->name == name || known->name == wanted_record(ledger, root, name).name);
  ProjectRecord record = known.value_or(ProjectRecord{});
  if (!is_current) {
    Transaction transaction{ledger};
    record = wanted_record(ledger, root, name);
    save_project(transaction, record);
    transaction.commit();
  }
  const fs::path marker = root_marker(root);
  if (fs::is_directory(marker.parent_path()) && (!is_current || !fs::exists(marker)))
    replace_file(marker, root.native());
  return record;
}

}  // namespace drudge
