// Where drudge keeps things.
#pragma once

#include "model/ids.hpp"
#include "util/files.hpp"

namespace drudge {

// $DRUDGE_HOME, or ~/.drudge.
fs::path find_home();
inline fs::path machine_settings_file(const fs::path& home) { return home / "config.toml"; }

struct ProjectPaths {
  fs::path root;

  fs::path settings() const { return root / "drudge.toml"; }
  fs::path state() const { return root / ".drudge"; }
  fs::path local_settings() const { return state() / "local.toml"; }
  fs::path runs(const TaskId& task) const { return state() / "runs" / task.text; }
  static std::string drudger_name(int slot) { return fmt::format("slot-{}", slot); }
  fs::path workspace(int slot) const { return state() / "worktrees" / drudger_name(slot); }
  // A Drudger's own files, which are no part of any repository. Its sandbox can write the first two, and read
  // the third.
  fs::path drudger(int slot) const { return state() / "drudgers" / drudger_name(slot); }
  fs::path sandbox_home(int slot) const { return drudger(slot) / "home"; }
  fs::path setup_files(int slot) const { return drudger(slot) / "setup"; }
  fs::path shown(int slot) const { return drudger(slot) / "shown"; }
  fs::path caches() const { return state() / "caches"; }
  // For what a workspace held and git cannot.
  fs::path parked() const { return state() / "parked"; }
};

// The nearest directory at or above `start` with a drudge.toml. The copy in a workspace never counts.
std::optional<fs::path> find_project_root(const fs::path& start);

}  // namespace drudge
