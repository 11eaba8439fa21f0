// The whole path with each real agent CLI, against the scripted model.
#include "support/real_agent.hpp"
#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("a real agent takes a task through a failed verify, a resumed fix and a merge") {
  // What the script's four replies cost each CLI.
  const auto [harness, cost] = GENERATE(table<std::string, std::string>(
      {{"claude", "0.02016"}, {"codex", "0.01008"}, {"opencode", "0.01524"}}));
  CAPTURE(harness);
  const RealAgent agent{harness,
                        {{runs("git mv README.md halfway.txt"), says("The first try is done.")},
                         {runs("git mv halfway.txt whole.txt"), says("Now it is whole.")}}};
  World world;
  world.sh("git rm -q drudge.toml; git commit -qm 'No settings'");
  world.env = overlay(agent.environment(), {{"SCRATCH", world.scratch()}, {"DRUDGE_HOME", world.home()}});
  write_file(world.home() / "config.toml",
             fmt::format("agents.{}.program = '{}'\n", harness, agent.program().string()));
  world.ok({"init", "--agent", harness, "--verify", "ls whole.txt"});

  const Answer task = world.run("Rename the README");
  INFO(task.out << world.drudge({"task", "runlog", "T-1"}).out);
  REQUIRE(task.state() == "REVIEW/awaiting_decision");
  CHECK(task.each("sessions", "kind") == "implement check fix check");
  CHECK(task["sessions/2/agent_session_id"] == task["sessions/0/agent_session_id"]);
  CHECK(task.each("sessions", "tokens") == "2500 0 2500 0");
  CHECK(task["cost_usd"] == cost);
  CHECK(task["cost_estimated"] == (harness == "codex" ? "true" : "false"));
  CHECK_THAT(agent.requests().back(), Has("The first try is done.") && Has("No such file or directory"));

  CHECK_THAT(world.ok({"task", "take", "T-1"})["attach"], Has(task["sessions/0/agent_session_id"]));
  world.ok({"task", "handback", "T-1", "--wait"});
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("git ls-files; cat whole.txt") == "whole.txt\nhello");
}
