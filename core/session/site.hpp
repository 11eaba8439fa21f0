// Where work happens: one home, one ledger, and the projects that it knows.
#pragma once

#include "config/paths.hpp"
#include "config/settings.hpp"
#include "ledger/ledger.hpp"
#include "model/drudger.hpp"
#include "model/task.hpp"
#include "plugin/loader.hpp"
#include "workspace/git.hpp"

namespace drudge {

struct Site {
  Site(fs::path home_directory, const fs::path& ledger_file)
      : home{std::move(home_directory)}, ledger{ledger_file}, plugins{PluginPath::standard(home)} {}

  fs::path home;
  Ledger ledger;
  PluginPath plugins;
};

struct Project : ProjectRecord {
  Settings settings;

  ProjectPaths paths() const { return {root}; }
  Git git(const std::string& repository) const { return Git{below(root, repository)}; }
};

// With its settings as they are now. While they are broken and a scheduler runs, the last good ones stand in;
// with no scheduler, this throws Invalid.
Project load_project(const Site& site, const ProjectRecord& record);
// Also throws Invalid when the Task has no project.
Project project_of(const Site& site, const Task& task);

// Starts `drudge internal ROLE LEDGER SUBJECT`, detached, with these descriptors.
pid_t spawn_internal(const Site& site, const std::string& role, const std::string& subject,
                     const std::vector<int>& descriptors);

// The record of the project at `root`, made or renamed as need be. A name that another project has gets a
// number.
ProjectRecord register_project(Ledger& ledger, const fs::path& root, const std::string& name);

// Whoever changes a Task's status or works on its branches holds this. It is taken before any other lock.
class TaskLock {
 public:
  // If the last holder died, this waits for the git commands that it left running.
  TaskLock(const Ledger& ledger, const TaskId& task);
  TaskLock(const TaskLock&) = delete;
  TaskLock& operator=(const TaskLock&) = delete;
  ~TaskLock();

  static bool is_held(const Ledger& ledger, const TaskId& task) {
    return FileLock::is_held(file(ledger, task));
  }

 private:
  static fs::path file(const Ledger& ledger, const TaskId& task) {
    return ledger.lock_file("task-" + lower(task.text));
  }
  FileLock lock_;
};

// Held while an idle Drudger is parked or nuked. No Session is placed on it meanwhile.
inline fs::path drudger_lock(const Ledger& ledger, ProjectId project, int slot) {
  return ledger.lock_file(fmt::format("drudger-{}-{}", project, slot));
}

}  // namespace drudge
