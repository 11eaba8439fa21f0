// The short-lived processes that do the scheduler's work. Git, plugins and the wait for a Task's lock stay in
// them, so nothing can hang the scheduler or crash it, and they finish what they began if it dies.
#pragma once

#include "session/site.hpp"

namespace drudge {

// Each is a role of `drudge internal`.
enum class Role { start, advance, retry, check, sync, deployments, releases, hooks, housekeeping };
BOOST_DESCRIBE_ENUM(Role, start, advance, retry, check, sync, deployments, releases, hooks, housekeeping)

struct Errand {
  Role role{};
  // A Task's id; from `check` on, a project's name.
  std::string subject;
  ProjectId project = 0;

  std::string key() const { return fmt::format("{} {}", name_of(role), subject); }
};

class Workers {
 public:
  Workers();

  void send(const Site& site, const Errand& errand);
  // Collects those that have ended, and returns the errands of those that failed, with their exit codes.
  std::vector<std::pair<Errand, int>> reap();
  const std::map<pid_t, Errand>& running() const { return running_; }
  bool is_running(const Errand& errand) const;

  // Their stderr.
  const Fd& complaints() const { return complaints_.read; }
  Strings take_complaints();

 private:
  std::map<pid_t, Errand> running_;
  Pipe complaints_;
  std::string unfinished_line_;
};

}  // namespace drudge
