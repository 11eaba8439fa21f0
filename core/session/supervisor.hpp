// The detached process that owns one Session. It is two processes, each of which ends the whole tree if the
// other dies. The inner one runs the stages and never touches the ledger, so no limit waits on it. The outer
// one meters usage.
#pragma once

#include "session/liveness.hpp"
#include "session/run_directory.hpp"
#include "session/site.hpp"

namespace drudge {

// A supervisor that has started, and touches no workspace until it is released.
class WaitingSupervisor {
 public:
  WaitingSupervisor(const Site& site, const RunDirectory& directory, const Lifelines& lifelines);

  pid_t pid() const { return pid_; }
  // For when the Session is on record. Without this, the supervisor exits.
  void release() const { go_.write.write_some("\n"); }

 private:
  Pipe go_;
  pid_t pid_;
};

// The supervisor's own side. It ends by becoming `drudge internal advance`.
[[noreturn]] void supervise(const fs::path& home, const fs::path& ledger_file, const RunDirectory& directory);

}  // namespace drudge
