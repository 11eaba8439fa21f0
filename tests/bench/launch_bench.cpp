#include "bench/measure.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("task run reaches the agent within 3 times the git commands that it needs") {
  // The agent prints the time at which it started.
  const World world{"", "agents.command.argv = ['date', '+%s%N']"};
  world.sh(
      "for i in $(seq 98); do echo $i > file-$i.txt; done; git add .; git commit -qm Files; git worktree add "
      "-q --detach ../bare");
  world.run("Warm the Drudger");

  const Trial launch = [&] {
    const std::string task = world.add("Work");
    const std::chrono::nanoseconds start = std::chrono::system_clock::now().time_since_epoch();
    world.ok({"task", "run", task});
    const std::chrono::nanoseconds started{
        std::stoll(world.wait_for_state("REVIEW/no_changes", task)["sessions/0/last_message"])};
    return std::chrono::duration<double, std::milli>{started - start}.count();
  };
  // Find the base, see that the workspace is clean, and make the branch.
  const Trial bare_git = [&] {
    const double taken =
        milliseconds(world, {"git", "rev-parse", "main"}) +
        milliseconds(world, {"git", "-C", "../bare", "status", "--porcelain"}) +
        milliseconds(world, {"git", "-C", "../bare", "switch", "--quiet", "--create", "work", "main"});
    world.sh("git -C ../bare checkout -q --force --detach main; git branch -qD work");
    return taken;
  };
  compare("task run, to the agent's start", launch, "three bare git commands", bare_git, 3);
}
