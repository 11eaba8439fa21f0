// Commands from the settings, run after a Session and after a merge.
#include <csignal>

#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

std::string hook(const std::string& name, const std::string& on, const std::string& command) {
  return fmt::format("[hooks.{}]\non = ['{}']\nrun = '''{}'''\n", name, on, command);
}

// The states of so many runs, newest first, once they have ended.
std::string endings(const World& world, int count) {
  std::string states;
  wait_until([&] {
    const Answer list = world.ok({"hook", "list"});
    states = list.each("runs", "state");
    return list.number("count") >= count && !contains(states, "waiting") && !contains(states, "running");
  });
  return states;
}

std::string noted(const World& world) { return read_tail(world.scratch() / "noted", MiB); }

}  // namespace

TEST_CASE("hooks run in order after each session, whatever its outcome, and after the merge") {
  World world{
      R"(echo work > work.txt; echo working; test -e "$SCRATCH/go")",
      merges_itself +
          hook("settled", "session",
               R"(echo "$DRUDGE_SESSION_KIND $DRUDGE_SESSION_OUTCOME" >> "$SCRATCH/noted")") +
          hook(
              "merged", "merge",
              R"(cat > "$SCRATCH/input"; echo "$DRUDGE_TASK_TITLE $DRUDGE_COMMIT$GH_TOKEN" >> "$SCRATCH/noted")")};
  world.env["GH_TOKEN"] = "not-for-hooks";
  const std::string title = "Keep $(touch x) 'as' \"text\"";
  CHECK(world.run(title).state() == "BLOCKED/failed");
  world.release("go");
  CHECK(world.ok({"task", "resume", "T-1", "--wait"}).state() == "DONE/merged");
  CHECK(endings(world, 4) == "passed passed passed passed");
  CHECK(noted(world) == fmt::format("implement failed\nimplement finished\ncheck finished\n{} {}\n", title,
                                    world.sh("git rev-parse main")));
  CHECK(Answer{{0, read_file(world.scratch() / "input")}}["task_title"] == title);
  CHECK(world.ok({"hook", "list"}).each("hooks", "active") == "false true true");
}

TEST_CASE("a hook that fails or overruns is reported, holds nothing up, and can be retried") {
  const World world{"echo work > work.txt",
                    hook("a", "session", R"(echo 'no luck' >&2; test -e "$SCRATCH/go")") +
                        hook("b", "session", "hold never") + "time = '300ms'\n" +
                        hook("c", "session", "exit 124")};
  CHECK(world.run().state() == "REVIEW/awaiting_decision");
  CHECK(endings(world, 3) == "failed timed_out failed");
  CHECK(world.ok({"hook", "show", "1"})["output"] == "no luck");
  CHECK_THAT(world.ok({"status"})["warnings"], Has("drudge hook show 1"));
  world.release("go");
  world.ok({"hook", "retry", "1"});
  CHECK(endings(world, 3) == "failed timed_out passed");
  CHECK(world.drudge({"hook", "retry", "1"})["kind"] == "Conflict");

  world.set_settings("[hooks.a]\nrun = 'true'");
  CHECK_THAT(world.drudge({"config", "check"}).out, Has("drudge.toml:1") && Has("hooks.a needs on"));
}

TEST_CASE("a kill neither loses a hook nor runs it twice") {
  const World world{"echo work > work.txt; echo working; hold agent",
                    hook("a", "session", R"(echo a >> "$SCRATCH/noted"; hold a)") +
                        hook("b", "session", R"(echo "b $DRUDGE_SESSION_OUTCOME" >> "$SCRATCH/noted")")};
  world.launch();
  world.kill_everything();
  world.ok({"reconcile"});
  world.wait_for_file("noted");

  SECTION("the hook outlives drudge") {
    const std::vector<pid_t> runners = processes_of(world, "hooks");
    REQUIRE(!runners.empty());
    for (const pid_t runner : runners) kill(runner, SIGKILL);
    world.ok({"pause"});
    start_daemon(world);
    world.release("a");
    wait_until([&] { return contains(noted(world), "b"); });
    CHECK(endings(world, 2) == "passed passed");
  }
  SECTION("the hook is killed too") {
    world.kill_everything();
    CHECK(endings(world, 2) == "passed interrupted");
  }
  CHECK(noted(world) == "a\nb interrupted\n");
}

// Needs DRUDGE_TEST_MEMORY, the node_modules of support/memory, and a network namespace with only loopback.
TEST_CASE("the real claude-mem adopts what it learnt in a workspace, after a failed session too",
          "[.memory]") {
  const fs::path modules = variable("DRUDGE_TEST_MEMORY").value();
  World world{"echo working; exit 1"};
  REQUIRE(world.sh("tail -n +3 /proc/net/dev | cut -d: -f1 | xargs") == "lo");
  world.run();
  CHECK(world.ok({"hook", "list"})["count"] == "0");

  world.env["MODULES"] = modules;
  world.env["PATH"] +=
      fmt::format(":{}:{}", (modules / ".bin").string(),
                  find_program("node", current_environment()).value().parent_path().string());
  world.sh(R"(cd ~; cache=.claude/plugins/cache/thedotmack/claude-mem
    mkdir -p .claude-mem $cache/9.0.0/scripts; touch $cache/9.0.0/scripts/worker-service.cjs
    ln -s "$MODULES/claude-mem/plugin" $cache/13.0.0
    sqlite3 .claude-mem/claude-mem.db "CREATE TABLE observations (id INTEGER PRIMARY KEY, project, merged_into_project);
      CREATE TABLE session_summaries AS SELECT * FROM observations;
      INSERT INTO observations (project) VALUES ('repo/slot-1'), ('other/slot-1');")");
  CHECK(world.run().state() == "BLOCKED/failed");
  CHECK(endings(world, 1) == "passed");
  CHECK(world.sh("sqlite3 ~/.claude-mem/claude-mem.db 'SELECT * FROM observations'") ==
        "1|repo/slot-1|repo\n2|other/slot-1|");
}

TEST_CASE("a hook gets no credential of the release's agent") {
  World world{"true", R"(release.env = ['PUBLISH']
hooks.note = {on = ['session'], run = 'echo "[$PUBLISH]" > $SCRATCH/seen'})"};
  world.env["PUBLISH"] = "for the release alone";
  world.run();
  CHECK(world.wait_for_file("seen") == "[]");
}
