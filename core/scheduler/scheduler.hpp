// The loop that starts queued Tasks and picks up what a dead process left. It sleeps until the ledger, a lock
// or a settings file changes or a known moment comes, and it holds nothing that a restart would miss.
#pragma once

#include "scheduler/log_file.hpp"
#include "session/daemon_record.hpp"

namespace boost::asio {
class io_context;
}

namespace drudge {

struct SchedulerOptions {
  std::optional<ProjectId> only;
  // It ends when all that is left needs a person.
  bool ends_when_idle = false;
  // From then on it starts no Task, and ends once none is under way.
  std::optional<Instant> until;
  // Takes each line of the log, whatever its level.
  std::function<void(const LogLine&)> observer;
};

enum class SchedulerEnd { idle, until, drained, stopped };
BOOST_DESCRIBE_ENUM(SchedulerEnd, idle, until, drained, stopped)

class Scheduler {
 public:
  // Throws Conflict when the ledger has one already.
  Scheduler(Site& site, SchedulerOptions options);
  ~Scheduler();

  // For a listener to share.
  boost::asio::io_context& loop();
  // From config.toml, as last read well.
  const Settings& machine_settings() const;
  // Says where it listens, if it does. Others see it as ready from then on.
  DaemonRecord announce(DaemonRecord record);
  // Agents go on after it has returned.
  SchedulerEnd run();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace drudge
