// Every project's settings, read again when a file is saved. Broken ones leave the last good ones in place.
#pragma once

#include <set>

#include "session/site.hpp"

namespace drudge {

class LiveSettings {
 public:
  // Throws Invalid when config.toml is broken.
  LiveSettings(const Site& site, const FileWatch& watch);

  struct Changes {
    // The projects whose settings were read.
    std::vector<ProjectRecord> read;
    Strings errors;
    bool new_secrets = false;
  };
  // `saved` are the names of files that the watch has reported.
  Changes refresh(const Strings& saved);
  bool concerns(const std::string& name) const { return name.empty() || names_.contains(name); }

  const Settings& machine() const { return machine_; }
  // Those that have ever had good settings.
  const std::map<ProjectId, Project>& projects() const { return projects_; }

 private:
  void watch(const fs::path& file);
  void read_machine(Changes& changes);
  void read_project(const ProjectRecord& record, Changes& changes);

  const Site& site_;
  const FileWatch& watch_;
  std::set<std::string> names_;
  Settings machine_;
  Environment secrets_;
  std::map<ProjectId, Project> projects_;
  std::map<ProjectId, ProjectRecord> known_;
};

}  // namespace drudge
