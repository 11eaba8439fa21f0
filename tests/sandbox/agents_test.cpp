// The real agent CLIs inside a sandbox, with only the scripted model in reach.
#include "sandbox/enclosed.hpp"
#include "support/real_agent.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

void use(World& world, const RealAgent& agent, const std::string& harness) {
  world.sh("git rm -q drudge.toml; git commit -qm 'No settings'");
  world.adopt(agent.environment());
  world.add_machine_settings(fmt::format("agents.{}.program = '{}'", harness, agent.program().string()));
}

void merge_from_inside(const std::string& harness) {
  CAPTURE(harness);
  const RealAgent agent{
      harness,
      {{runs("test ! -e $SCRATCH/repo/README.md && git mv README.md halfway.txt && git commit -qm Half"),
        says("The first try is done.")},
       {runs("git mv halfway.txt whole.txt"), says("Now it is whole.")}}};
  Enclosed world{"echo started; hold"};
  use(world, agent, harness);
  world.ok({"init", "--agent", harness, "--verify", "ls *.txt"});
  if (world.has_containers()) world.ok({"sandbox", "build"});
  const Answer first = world.finish("Rename the README");
  CHECK(first["tokens"] == "2500");
  // As opencode leaves its folder once the user has run it.
  if (harness == "opencode") put(agent.home() / ".config/opencode/.gitignore", "node_modules\n");

  // With the first Drudger taken, the conversation goes on in the second.
  world.ok({"task", "run", world.add("Hold a Drudger", {"--agent", "command"})});
  const Answer task = world.drudge({"task", "resume", "T-1", "--message", "Finish it.", "--wait"});
  INFO(task.out << world.drudge({"task", "runlog", "T-1"}).out);
  REQUIRE(task.state() == "REVIEW/awaiting_decision");
  CHECK(task.each("sessions", "slot") == "1 1 2 2");
  CHECK(task["sessions/2/agent_session_id"] == task["sessions/0/agent_session_id"]);
  CHECK(task.each("sessions", "tokens") == "2500 0 2500 0");
  CHECK(task["refused_hosts"] == "[]");
  CHECK_THAT(agent.requests().back(), Has("The first try is done."));
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("git ls-files; cat whole.txt") == "whole.txt\nhello");
}

}  // namespace

TEST_CASE("each real agent merges a task from inside, and resumes on another Drudger") {
  merge_from_inside(GENERATE("claude", "codex", "opencode"));
}

TEST_CASE("a real agent merges a task from an image that sandbox build has made", "[image]") {
  merge_from_inside("codex");
}

TEST_CASE("the real claude finds a subscription's login inside") {
  const RealAgent agent{"claude", {{says("Logged in.")}}};
  Enclosed world{""};
  use(world, agent, "claude");
  world.env.erase("ANTHROPIC_API_KEY");
  world.ok({"init", "--agent", "claude"});
  CHECK(world.run()["sessions/0/refusal"] == "auth");
  put(agent.home() / ".claude/.credentials.json",
      R"({"claudeAiOauth": {"accessToken": "dummy", "refreshToken": "dummy", "expiresAt": 4102444800000, "scopes": ["user:inference"]}})");
  CHECK(world.finish()["sessions/0/last_message"] == "Logged in.");
}

TEST_CASE("an npm project with a file: dependency merges with the settings that init writes") {
  const RealAgent agent{
      "claude",
      {{runs("sed -i 's/a - b/add(a, b)/' sum.js && npm test && git commit -qam 'fix: add'"),
        says("Fixed.")}}};
  World world;
  write_file(world.home() / "config.toml", "");
  use(world, agent, "claude");
  const fs::path root = world.repository();
  put(root / "package.json",
      R"({"name": "shop", "scripts": {"test": "node --test"}, "dependencies": {"adder": "file:adder"}})");
  put(root / "adder/package.json", R"({"name": "adder", "version": "1.0.0"})");
  put(root / "adder/index.js", "exports.add = (a, b) => a + b;\n");
  put(root / "sum.js", "const {add} = require('adder');\nexports.sum = (a, b) => a - b;\n");
  put(root / "sum.test.js",
      "require('node:test')('sums', () => require('node:assert').equal(require('./sum').sum(2, 3), 5));\n");
  put(root / ".gitignore", "node_modules\n");
  world.sh(
      "npm install --offline --no-audit; if npm test; then exit 1; fi; rm -r node_modules; git add .; git "
      "commit -qm Shop");
  CHECK(world.ok({"init", "--agent", "claude"})["sandbox"] == "bwrap");

  const Answer task = world.run("Fix the sum");
  INFO(task.out << world.drudge({"task", "runlog", "T-1"}).out);
  CHECK(task.each("sessions", "outcome") == "finished finished");
  CHECK_THAT(world.run_file(0, "setup.log"), Has("$ npm ci") && Has("added 1 package"));
  CHECK_THAT(world.run_file(1, "verify.log"), Has("pass 1"));
  CHECK(task["refused_hosts"] == "[]");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK_THAT(read_file(root / "sum.js"), Has("=> add(a, b)"));
}
