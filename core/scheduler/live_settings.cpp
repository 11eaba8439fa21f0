#include "scheduler/live_settings.hpp"

#include <algorithm>

#include "config/load.hpp"
#include "ledger/projects.hpp"
#include "session/last_good.hpp"

namespace drudge {

LiveSettings::LiveSettings(const Site& site, const FileWatch& watch) : site_{site}, watch_{watch} {
  Changes changes;
  read_machine(changes);
  if (!changes.errors.empty()) throw Invalid{changes.errors.front()};
}

// The directory is watched, since editors replace a file rather than write to it.
void LiveSettings::watch(const fs::path& file) {
  for (const fs::path& path : {file, fs::weakly_canonical(file)}) {
    watch_.watch_saves(path.parent_path());
    names_.insert(path.filename());
  }
}

void LiveSettings::read_machine(Changes& changes) try {
  watch(machine_settings_file(site_.home));
  machine_ = load_machine_settings(site_.home);
  if (!machine_.env_file.empty()) watch(machine_.env_file);
  Environment secrets = !machine_.env_file.empty() && fs::exists(machine_.env_file)
                            ? read_env_file(machine_.env_file)
                            : Environment{};
  changes.new_secrets = secrets != std::exchange(secrets_, secrets);
} catch (const Invalid& error) {
  changes.errors.emplace_back(error.what());
}

void LiveSettings::read_project(const ProjectRecord& record, Changes& changes) {
  const ProjectPaths paths{record.root};
  try {
    watch(paths.settings());
    watch(paths.local_settings());
    projects_[record.id] = {record, load_project_settings(machine_, record.root)};
    changes.read.push_back(record);
  } catch (const std::exception& error) {
    changes.errors.emplace_back(error.what());
    if (projects_.contains(record.id)) return;
    if (auto kept = last_good_settings(site_.ledger, record))
      projects_[record.id] = {record, std::move(*kept)};
  }
}

LiveSettings::Changes LiveSettings::refresh(const Strings& saved) {
  Changes changes;
  const bool is_stale = std::ranges::any_of(saved, [&](const std::string& name) { return concerns(name); });
  if (is_stale) read_machine(changes);
  const std::map<ProjectId, ProjectRecord> before = std::exchange(known_, {});
  for (const ProjectRecord& record : list_projects(site_.ledger)) {
    known_[record.id] = record;
    const auto old = before.find(record.id);
    if (is_stale || old == before.end() || old->second.root != record.root) read_project(record, changes);
    // A project that was never set up by `init` gets this directory with its first Session.
    watch_.watch_saves(ProjectPaths{record.root}.state());
  }
  std::erase_if(projects_, [&](const auto& entry) { return !known_.contains(entry.first); });
  return changes;
}

}  // namespace drudge
