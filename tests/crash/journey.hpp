// One Task's way from `task add` to its merge under the mortal build, with a user who starts again whatever
// has died.
#pragma once

#include <memory>

#include "crash/trap.hpp"
#include "support/test_forge.hpp"
#include "support/world.hpp"

namespace drudge::testing {

struct Route {
  // As points.txt has it.
  std::string name;
  // Without one, the user runs each command.
  bool has_daemon = false;
  bool has_forge = false;
  bool has_sandbox = false;
  // Another Task has left the Drudger at the base.
  bool is_warm = false;
  // The agent fails once, so that its work is parked and resumed.
  bool stumbles = false;
  // The base moves before the decision, so that the merge is checked again.
  bool base_moves = false;
};

class Journey {
 public:
  // With no blow it is a rehearsal.
  explicit Journey(Route route, Blow blow = {});

  const Trap& trap() const { return trap_; }
  const TestForge& forge() const { return *forge_; }

  // Goes on to the merge, and checks all that must hold after it, whatever happened on the way.
  void travel();
  // How often drudge blocked the Task over something other than its agent.
  int resumes() const { return resumes_; }

 private:
  std::shared_ptr<World> make_world();
  std::string value(const std::string& query) const;
  std::string of_task(const std::string& columns) const;
  void drudge(const Strings& arguments);
  void step();
  void check_work() const;
  void check_cost() const;
  void check_strays() const;

  Route route_;
  Blow blow_;
  TemporaryDirectory folder_{"drudge-trap"};
  Trap trap_;
  const TestForge* forge_ = nullptr;
  std::shared_ptr<World> world_;
  // The commands, with what they printed.
  std::string story_;
  int resumes_ = 0;
};

}  // namespace drudge::testing
