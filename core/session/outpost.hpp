// A Drudger's workspace on another machine. The host keeps a linked worktree, where drudge's own git runs,
// and the project's commands run in a copy of it. For any other sandbox, all of this does nothing.
#pragma once

#include "session/prepare.hpp"

namespace drudge {

class Outpost {
 public:
  Outpost(const Sandbox& sandbox, int slot, const RunDirectory& directory)
      : sandbox_{sandbox}, slot_{slot}, directory_{directory} {}

  // Keeps the work that an earlier Session could not bring back. False when some of it is still not here.
  bool rescue() const;
  // Makes the copy like the prepared workspace, after such a rescue.
  void furnish(const Plan& plan, const std::vector<Bench>& benches) const;
  // Gives it what the host has done to the workspace since.
  void send() const;
  // Before a command whose work is worth keeping.
  void expect_work() const;
  // Makes the workspace like the copy. Throws OutsideFailure when that is out of reach.
  void fetch() const;
  // For close-out: fetches the work that is still expected. False when it is out of reach.
  bool recover() const;

 private:
  const Sandbox& sandbox_;
  int slot_;
  const RunDirectory& directory_;
};

}  // namespace drudge
