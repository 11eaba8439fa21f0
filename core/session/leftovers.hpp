// What an agent that has finished left uncommitted in one repository. Files that only setup changed are not
// its work, and neither is a submodule's pointer unless it staged that itself.
#pragma once

#include <set>

#include "session/prepare.hpp"

namespace drudge {

class Leftovers {
 public:
  Leftovers(const Bench& bench) : bench_{&bench} {}
  const Bench& bench() const { return *bench_; }

  void before_setup();
  void after_setup();

  // Files of the merge that still hold conflict markers.
  Strings unresolved() const;
  // Whether there is anything to commit.
  bool stage_them() const;
  Strings commit_command(const std::string& message) const;
  void drop_setup_files() const;

 private:
  bool is_worked_on() const { return !bench_->plan.branch.empty(); }
  bool is_merging() const;
  fs::file_time_type written_at(const std::string& file) const;
  bool is_setups(const std::string& file) const;

  const Bench* bench_;
  std::set<std::string> before_setup_;
  std::map<std::string, fs::file_time_type> from_setup_;
};

}  // namespace drudge
