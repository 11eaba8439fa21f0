// Several agents try one Task.
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// Each harness writes its name in work.txt, and then runs `more`. Verify fails for `broken`, and the audit
// has a blocker for `sloppy`.
struct Arena : World {
  explicit Arena(const std::string& more = "", const std::string& settings = "")
      : World{R"(if [ "$DRUDGE_SESSION_KIND" = audit ]; then
                   if grep -q '^+sloppy' "$PROMPT"; then cat "$SCRATCH/blocker"; else cat "$SCRATCH/approval"; fi
                   exit
                 fi
                 echo "$1" >> work.txt; echo working
                 mkdir -p .drudge; echo "- Idea of $1" > .drudge/FOLLOWUPS.md
              )" + more,
              settings + "\n[[repositories]]\nverify = ['! grep -qs broken work.txt']"} {
    for (const char* name : {"good", "sloppy", "broken"}) {
      add_machine_settings(fmt::format("agents.{0} = {{plugin = 'command', argv = ['{1}', '{0}']}}", name,
                                       (scratch() / "bin" / "agent").string()));
    }
    write_file(scratch() / "approval", R"({"summary": "Fine", "recommendation": "approve", "findings": []})");
    write_file(scratch() / "blocker",
               R"({"summary": "Bad", "recommendation": "request_changes", "findings": )"
               R"([{"severity": "blocker", "dimension": "correctness", "title": "Wrong", "body": ""}]})");
  }

  std::string phases() const { return show().each("candidates", "phase"); }
  void wait_for_agents() const {
    wait_for_file("at-good");
    wait_for_file("at-sloppy");
  }
};

const std::string waits = R"(echo > "$SCRATCH/at-$1"; hold go)";

}  // namespace

TEST_CASE("verify and the audit choose among candidates, the best goes on, and the other branches are kept") {
  const Arena world{prints(R"({"type": "usage", "input_tokens": 10, "cost_usd": 0.25})"),
                    "limits = {attempts = 1, drudgers = 2}"};
  const Answer task = world.run("Do it", {"--candidates", "broken,sloppy,good", "--scope", "src"});
  INFO(task.out);
  REQUIRE(task.state() == "REVIEW/awaiting_decision");
  CHECK(task.each("candidates", "chosen") == "false false true");
  CHECK_THAT(task["candidates/1/standing"], Has("1 blocker"));
  CHECK(task["cost_usd"] == "0.75");
  CHECK(task["passes/audit/answer/summary"] == "Fine");
  CHECK(world.show("T-1-sloppy")["scope"] == R"(["src"])");
  CHECK_THAT(world.ok({"task", "list", "--status", "inbox"}).each("tasks", "title"),
             Has("good") && !Has("sloppy"));

  CHECK(world.ok({"task", "resume", "T-1", "-m", "More", "--wait"})["sessions/0/harness"] == "good");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat work.txt") == "good\ngood");
  CHECK(world.sh(fmt::format("git show {}:work.txt {}:work.txt", task["kept/0/ref"], task["kept/1/ref"])) ==
        "broken\nsloppy");
  const Answer analytics = world.ok({"analytics"});
  CHECK(analytics.each("by_harness", "name") == "good");
  CHECK(analytics["cost_per_merge_usd"] == "1");
}

TEST_CASE("candidates share the budget, and with no checked work the task is blocked until it is resumed") {
  const Arena world{prints(R"({"type": "usage", "input_tokens": 600})") + "hold go"};
  CHECK_THAT(world.run("Do it", {"--candidates", "good"})["error"], Has("2 to 8 candidates"));
  CHECK_THAT(world.run("Do it", {"--candidates", "good,nobody"})["error"], Has("nobody"));
  CHECK(world.ok({"task", "list", "--all"})["count"] == "0");

  const Answer task = world.run("Do it", {"--candidates", "good,good", "--budget", "1000"});
  CHECK(task.exit_code == 1);
  CHECK(task.state() == "BLOCKED/budget");
  CHECK(task.each("candidates", "task_id") == "T-1-good T-1-good-2");
  CHECK(world.sql("SELECT DISTINCT task_id FROM notifications") == "T-1");
  CHECK(world.drudge({"task", "resume", "T-1"})["kind"] == "BudgetExceeded");

  world.ok({"task", "edit", "T-1", "--budget", "9000"});
  CHECK_THAT(world.drudge({"task", "resume", "T-1-good"})["hint"], Has("drudge task resume T-1"));
  world.release("go");
  CHECK(world.ok({"task", "resume", "T-1", "--wait"}).state() == "REVIEW/awaiting_decision");
  CHECK(world.phases() == "accepted aborted");
}

TEST_CASE("a contest holds its task's scope, and survives a stop and a power cut") {
  const Arena world{waits, "merge.policy = 'auto'"};
  world.add("Do it", {"--scope", "src"});
  CHECK(world.ok({"task", "run", "T-1", "--candidates", "sloppy,good"}).state() == "IN_PROGRESS/comparing");
  world.wait_for_agents();
  CHECK_THAT(world.run("Other", {"--scope", "src/a"})["error"], Has("T-1 holds the scope"));

  SECTION("stop") {
    world.ok({"stop", "--all"});
    CHECK(world.show().state() == "BLOCKED/stopped");
    CHECK(world.phases() == "stopped stopped");
    world.ok({"unpause"});
    world.ok({"task", "decide", "T-1", "retry"});
  }
  SECTION("power cut") { world.kill_everything(); }
  SECTION("abort") {
    world.ok({"task", "abort", "T-1"});
    CHECK(world.phases() == "aborted aborted");
    CHECK(world.show("T-1-good").each("sessions", "outcome") == "stopped");
    return;
  }
  world.release("go");
  world.drudge({"work"});
  CHECK(world.show().state() == "DONE/merged");
  CHECK(world.phases() == "aborted accepted");
  CHECK(world.sh("cat work.txt; git rev-list --count main") == "good\ngood\n2");
}

TEST_CASE("the best candidate does not merge by itself with a blocker, or when its audit failed") {
  const auto [answer, objection] =
      GENERATE(table<std::string, std::string>({{"blocker", "Wrong"}, {"prose", "the audit failed"}}));
  const Arena world{"", "merge.policy = 'auto'\nagent.plan_first = true"};
  if (answer == "prose") write_file(world.scratch() / "blocker", "Looks fine to me.");
  const Answer task = world.run("Do it", {"--candidates", "sloppy,sloppy"});
  CHECK(task.state() == "REVIEW/awaiting_decision");
  CHECK_THAT(task["reason"], Has(objection));
  CHECK(task["sessions"] == "[]");
  CHECK(world.show("T-1-sloppy").each("sessions", "kind") == "plan implement check audit");
}

TEST_CASE("a candidate with no login drops out, and under audit_fix the best one gets its findings") {
  const Arena world{"if [ $1 = good ]; then " +
                        prints(R"({"type": "refusal", "kind": "auth", "message": "Log in"})") +
                        "exit 1; fi\nif grep -q Wrong \"$PROMPT\"; then echo mended > work.txt; fi",
                    "merge.policy = 'auto'\nreview.audit_fix = true"};
  const Answer task = world.run("Do it", {"--candidates", "good,sloppy"});
  CHECK(task.state() == "DONE/merged");
  CHECK_THAT(task["candidates/0/standing"], Has("Log in"));
  CHECK(task.each("sessions", "kind") == "fix check audit");
  CHECK(world.sh("cat work.txt") == "mended");
}
