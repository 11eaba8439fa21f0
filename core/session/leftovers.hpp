// What an agent left uncommitted in one repository. Files that drudge copied in or that only setup changed
// are not its work, and neither is a submodule's pointer unless it staged that itself.
#pragma once

#include <set>

#include "session/prepare.hpp"

namespace drudge {

// Takes the provided files out of the status of the work tree at `root`.
void leave_out(TreeStatus& status, const fs::path& root, const Provided& provided);

class Leftovers {
 public:
  Leftovers(const Bench& bench);
  const Bench& bench() const { return *bench_; }

  void before_setup();
  void after_setup();
  const Provided& provided() const { return provided_; }

  // Files in conflict that still hold conflict markers.
  Strings unresolved() const;
  // Whether there is anything to commit.
  bool stage_them() const;
  Strings commit_command(const std::string& message) const;

 private:
  bool is_worked_on() const { return !bench_->plan.branch.empty(); }
  bool is_merging() const;

  const Bench* bench_;
  std::set<std::string> before_setup_;
  Provided provided_;
};

}  // namespace drudge
