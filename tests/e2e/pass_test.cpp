// Read-only Sessions, and what they do to a merge.
#include "support/answering.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

const std::string works = answering(R"(echo working; echo "$DRUDGE_SESSION_KIND" >> "$DRUDGE_TASK_ID.txt")");
const std::string spends =
    prints(R"({"type": "usage", "input_tokens": 100, "cost_usd": 0.25, "replace": true})");

}  // namespace

TEST_CASE("green checks and a blocking finding leave a task unmerged under the automatic policy") {
  const World world{
      works, "review = {audit = true, audit_harness = 'critic', audit_model = 'keen'}\n" + merges_itself};
  world.add_machine_settings(fmt::format("agents.critic = {{plugin = 'command', argv = ['{}/bin/agent']}}",
                                         world.scratch().string()));
  world.sh("echo '*.out' >> .git/info/exclude");
  lay_out(world, "audit",
          {"echo junk > junk.out; echo junk > junk; git add junk; git commit -qm Junk; echo more >> "
           "README.md; echo Here it is:; "
           "echo '```json'\n" +
           prints(blocker) + "echo '```'"});
  const Answer task = world.run();
  REQUIRE(task.state() == "REVIEW/awaiting_decision");
  CHECK(task["reason"] == "verify passed; but the audit has 1 blocking finding: Shell injection");
  CHECK(task.each("sessions", "kind") == "implement check audit");
  CHECK(task["sessions/2/harness"] + " " + task["sessions/2/model"] == "critic keen");
  CHECK(task.each("passes/audit/answer/findings", "severity") == "blocker nit");
  CHECK(task["attempts"] == "1");
  CHECK(task["kept"] == "[]");
  CHECK_THAT(world.run_file(2, "prompt.txt"),
             Has("+implement") && Has("passed: true") && Has("UNTRUSTED diff"));
  CHECK(world.sh("git log --format=%s main; git -C .drudge/worktrees/slot-1 status --porcelain --ignored") ==
        "First commit");
  CHECK(raised(world) == "review_ready");

  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("git ls-files | xargs; cat README.md") == "README.md T-1.txt drudge.toml\nhello");
}

TEST_CASE("an audit's serious findings are fixed, and the fix is judged and audited, while attempts last") {
  const World world{works, "limits.attempts = 2\nreview = {judge = true, audit = true, audit_fix = true}\n" +
                               merges_itself};
  lay_out(world, "judge", {prints(verdicts({"met"}))});
  lay_out(world, "audit", {prints(blocker), prints(approval), prints(blocker)});
  const Answer fixed = world.run();
  CHECK(fixed.state() == "DONE/merged");
  CHECK(fixed.each("sessions", "kind") == "implement check judge audit fix check judge audit");
  CHECK_THAT(world.run_file(4, "prompt.txt"), Has("Shell injection, at run.sh:3") && !Has("Long name"));

  const Answer stubborn = world.run();
  CHECK(stubborn.state() == "REVIEW/awaiting_decision");
  CHECK(stubborn["attempts"] == "2");
  CHECK_THAT(stubborn["reason"], Has("Shell injection"));
}

TEST_CASE("a model's approval is no passing check, and an unmet term holds a merge back") {
  const World world{works, "review.judge = true\nmerge.policy = 'auto'"};
  lay_out(world, "judge", {prints(verdicts({"met"})), prints(verdicts({"met", "unmet", "met"}))});
  CHECK_THAT(world.run()["reason"], Has("no verify command"));

  world.set_settings("review.judge = true\n" + merges_itself);
  const Answer task = world.run(
      "Parse dates", {"--description", "- [ ] Two-digit years\n- [x] Old\n- A note\n  - [ ] Zones\n    too"});
  CHECK(task.state() == "REVIEW/awaiting_decision");
  CHECK(task["reason"] == R"(verify passed; but the judge finds "Two-digit years" unmet)");
  CHECK(task.each("passes/judge/answer/verdicts", "term") == "Parse dates Two-digit years Zones\ntoo");
  CHECK(world.drudge({"task", "judge", "T-2"}).exit_code == 1);

  lay_out(world, "judge", {prints(verdicts({"met", "met", "met"}))});
  const Answer again = world.ok({"task", "judge", "T-2"});
  CHECK(again.state() == "REVIEW/awaiting_decision");
  CHECK(again["reason"] == "verify passed");
}

TEST_CASE("a bad answer is asked for once more, and a pass that fails is no pass") {
  const World world{works, "review.judge = true\n" + merges_itself};
  lay_out(world, "judge",
          {spends + prints(R"({"type": "session", "id": "talk"})") + prints(verdicts({"fine"})),
           spends + "test $DRUDGE_RESUME = talk; grep -q 'could not be used.*status' $PROMPT\n" +
               prints(verdicts({"met"}))});
  const Answer second = world.run();
  CHECK(second.state() == "DONE/merged");
  CHECK(second["sessions/2/cost_usd"] == "0.5");

  const auto [script, cause] = GENERATE(
      table<std::string, std::string>({{prints(verdicts({})), "twice: it has 0 verdicts for term 1"},
                                       {prints(verdicts({"met"})) + "exit 3", "exited with code 3"}}));
  lay_out(world, "judge", {script});
  const Answer failed = world.run();
  CHECK(failed.state() == "REVIEW/awaiting_decision");
  CHECK_THAT(failed["reason"], Has("the judge failed") && Has(cause));
  CHECK(failed.each("sessions", "outcome") == "finished finished failed");
  CHECK(failed["passes/judge/answer"] == "null");
}

TEST_CASE(
    "an audit that is refused or killed runs again with no new agent, and one that cannot start is no pass") {
  const World world{works, "review.audit = true\n" + merges_itself};
  lay_out(world, "audit",
          {prints(R"({"type": "refusal", "kind": "usage_limit", "message": "Spent"})"),
           "echo reading; echo yes > $SCRATCH/reading; hold never", prints(approval)});
  CHECK(world.run().state() == "READY/waiting_limit");
  world.ok({"task", "run", "T-1"});
  world.wait_for_file("reading");
  world.kill_everything();
  world.ok({"limit", "clear", "command"});
  world.ok({"work"});
  const Answer task = world.show();
  CHECK(task.state() == "DONE/merged");
  CHECK(task.each("sessions", "kind") == "implement check audit audit audit");
  CHECK(task.each("sessions", "outcome") == "finished finished never_got_going interrupted finished");

  world.add_machine_settings("agents.gone = {plugin = 'command', argv = ['/no/such/critic']}");
  world.set_settings("review = {audit = true, audit_harness = 'gone'}\n" + merges_itself);
  const Answer unaudited = world.run();
  CHECK(unaudited.state() == "REVIEW/awaiting_decision");
  CHECK_THAT(unaudited["reason"], Has("the audit failed") && Has("/no/such/critic"));
}

TEST_CASE("an audit that a pause or a ceiling holds back waits in READY, and then goes on") {
  const bool is_paused = GENERATE(true, false);
  const std::string settings = "review.audit = true\n[[repositories]]\nverify = ['hold go']";
  const World world{spends + works, settings};
  lay_out(world, "audit", {prints(approval)});
  enqueue(world);
  world.start({"work"});
  wait_until([&] { return world.show().state() == "IN_PROGRESS/verifying"; });
  if (is_paused) world.ok({"pause"});
  if (!is_paused) world.set_settings("limits.daily_cost_usd = 0.25\n" + settings);
  world.release("go");
  CHECK(world.wait_for_state(is_paused ? "READY/paused" : "READY/waiting_budget").each("sessions", "kind") ==
        "implement check");
  world.kill_everything();
  world.set_settings(settings);
  CHECK(world.ok({"task", "run", "T-1", "--wait"}).each("sessions", "kind") == "implement check audit");
}

TEST_CASE("a person's passes are metered and budgeted, can be stopped, and change no status") {
  const World world{works, "limits.task_cost_usd = 0.2"};
  world.add("Parse dates");
  CHECK_THAT(world.drudge({"task", "audit", "T-1"})["error"], Has("it has no commits"));
  CHECK_THAT(world.drudge({"task", "ask", "T-1", " "})["error"], Has("empty"));
  world.ok({"task", "run", "T-1", "--wait"});

  lay_out(world, "audit", {prints(blocker), prints(approval)});
  const Answer fixed = world.ok({"task", "audit", "T-1", "--fix"});
  CHECK(fixed.each("sessions", "kind") == "implement audit fix audit");
  CHECK(fixed["passes/audit/answer/recommendation"] == "approve");

  lay_out(
      world, "ask",
      {"echo yes > $SCRATCH/asked; hold never", "cat T-1.txt\n" + spends + prints(R"({"type": "result"})")});
  CHECK(world.ok({"task", "ask", "T-1", "Slow?", "--detach"})["pass/state"] == "working");
  world.wait_for_file("asked");
  CHECK_THAT(world.drudge({"task", "resume", "T-1"})["error"], Has("its ask session is at work"));
  CHECK(world.ok({"stop", "T-1"}).state() == "REVIEW/awaiting_decision");

  lay_out(world, "ask", {"cat T-1.txt", spends + "hold never"});
  CHECK(world.ok({"task", "ask", "T-1", "What is in it? {{diff}}", "--format", "text"}).out ==
        "implement\nfix\n");
  CHECK_THAT(world.run_file(5, "prompt.txt"), Has("What is in it? {{diff}}") && Has("The last audit"));
  const Answer dear = world.drudge({"task", "ask", "T-1", "Dear?"});
  CHECK(dear.exit_code == 1);
  CHECK_THAT(dear["pass/error"], Has("task_cost_usd"));
  CHECK(dear.state() == "REVIEW/awaiting_decision");
  CHECK(dear.each("passes/questions", "state") == "failed done failed");
  CHECK(world.drudge({"task", "ask", "T-1", "More?"})["kind"] == "BudgetExceeded");
}

TEST_CASE("under plan_first the agent gets a plan, or goes without one that failed") {
  const World world{works, "agent.plan_first = true\n" + merges_itself};
  lay_out(world, "plan", {"echo Start with the lexer.", "exit 1", "echo By hand."});
  CHECK(world.run().each("sessions", "kind") == "plan implement check");
  CHECK_THAT(world.run_file(1, "prompt.txt"), Has("UNTRUSTED plan") && Has("Start with the lexer."));

  enqueue(world);
  world.ok({"work"});
  CHECK(world.show("T-2").each("sessions", "outcome") == "failed finished finished");
  CHECK(world.show("T-2").state() == "DONE/merged");
  CHECK_THAT(world.run_file(1, "prompt.txt", "T-2"), !Has("A plan"));

  world.add("Planned by hand");
  const Answer planned = world.ok({"task", "plan", "T-3"});
  CHECK(planned.state() == "INBOX");
  CHECK(planned["branch"] == "null");
  CHECK(world.ok({"task", "run", "T-3", "--wait"}).each("sessions", "kind") == "plan implement check");
  CHECK_THAT(world.run_file(1, "prompt.txt", "T-3"), Has("By hand."));
}

TEST_CASE("a checklist splits into tasks, of which the independent ones run side by side") {
  // Neither of the first two parts can end before the other has begun.
  const World world{answering(R"(touch "$SCRATCH/$DRUDGE_TASK_ID"; echo working
case $DRUDGE_TASK_ID in T-1) exit;; T-2) hold T-3;; T-3) hold T-2;; T-4) ls T-2.txt T-3.txt;; esac
echo done > "$DRUDGE_TASK_ID.txt")"),
                    "review.judge = true\n" + merges_itself};
  lay_out(world, "judge",
          {"if [ $DRUDGE_TASK_ID = T-1 ]; then\n" + prints(verdicts({"met", "met", "met", "unmet"})) +
           "else\n" + prints(verdicts({"met"})) + "fi"});
  world.add("Dates", {"--budget", "4000", "--description",
                      "- [ ] Join them (after n03, n04)\r\n- [x] Done\r\n- [ ] Lexer\r\n- [ ] Zones\r\n"});
  const Answer split = world.ok({"task", "split", "T-1", "--queue"});
  CHECK(split.each("pass/answer/parts", "title") == "Lexer Zones Join them");
  CHECK(split["depends_on"] == R"(["T-2","T-3","T-4"])");
  CHECK(split["sessions"] == "[]");
  CHECK(world.show("T-4")["depends_on"] == R"(["T-2","T-3"])");
  CHECK(world.show("T-4")["token_budget"] == "1000");
  CHECK_THAT(world.drudge({"task", "split", "T-1"})["error"], Has("T-2 is one of its parts"));
  world.drudge({"work"});
  CHECK(world.show("T-4").state() == "DONE/merged");
  CHECK(world.show().state() == "REVIEW/no_changes");
  CHECK_THAT(world.show()["reason"], Has(R"(the judge finds "Zones" unmet)"));
  CHECK_THAT(world.run_file(0, "prompt.txt"), Has("Parts that are done"));
}

TEST_CASE("an agent splits a task that has no checklist, and a bad split adds nothing") {
  const World world{spends + works};
  const auto parts = [](const std::string& after) {
    return prints(
        R"({"parts": [{"title": "Lexer", "description": "Tokens."}, {"title": "Parser", "description": "", "after": [)" +
        after + "]}]}");
  };
  lay_out(world, "split", {parts("2"), parts("2"), prints(R"({"parts": []})"), parts("1")});
  world.add("Dates");
  const Answer bad = world.drudge({"task", "split", "T-1"});
  CHECK(bad.exit_code == 1);
  CHECK_THAT(bad["pass/error"], Has("part 2 comes after"));
  CHECK(world.ok({"task", "split", "T-1"})["children"] == "[]");
  CHECK(world.ok({"task", "split", "T-1"})["children"] == R"(["T-2","T-3"])");
  const Answer parser = world.show("T-3");
  CHECK(parser.state() == "INBOX");
  CHECK(parser["depends_on"] == R"(["T-2"])");

  // The parts spend the money of the whole, and end with it.
  world.set_settings("limits.task_cost_usd = 0.5");
  CHECK(world.drudge({"task", "run", "T-2"})["kind"] == "BudgetExceeded");
  world.ok({"task", "abort", "T-1"});
  CHECK(world.ok({"task", "list", "--all"}).each("tasks", "status") == "CANCELLED CANCELLED CANCELLED");
}

TEST_CASE("a change that deletes, skips or weakens tests is flagged, and one that moves them is not") {
  const World world{"echo working; sh $SCRATCH/edit", merges_itself};
  world.sh(R"(mkdir tests; cd tests
printf 'def test_a():\n    assert f(1) == 2\n\ndef test_b():\n    assert f(2) == 3\n' > 'test é.py'
printf 'it("adds", () => {\n  expect(add(1)).toBe(2);\n});\n' > add.test.js
printf 'func TestX(t *testing.T) {\n  t.Fatal(1)\n}\n' > x_test.go
printf 'TEST_CASE("y") {\n  CHECK(y() == 1);\n}\n' > y.cpp
echo './run | grep ok' > smoke.sh
git add .; git commit -qm Tests)");
  const auto after = [&](const std::string& edit) {
    write_file(world.scratch() / "edit", "cd tests; " + edit);
    return world.run();
  };
  const Answer moved =
      after(R"(git mv y.cpp z.cpp; sed -i 's/f(1) == 2/f(1) == 4/; s/test_b/test_two/' *.py)");
  CHECK(moved.state() == "DONE/merged");
  CHECK(moved["passes/tests"] == "null");

  const Answer weakened = after(
      R"(sed -i '4,$d' *.py; printf 'def test_c():\n    assert g()\n' >> 'test é.py'; sed -i 's/toBe(2)/toBeDefined()/' *.js; rm smoke.sh
sed -i '1a t.Skip("later")' *.go; sed -i 's|CHECK|// CHECK|' z.cpp)");
  CHECK(weakened.state() == "REVIEW/awaiting_decision");
  CHECK_THAT(weakened["reason"], Has("but it weakens tests"));
  CHECK(weakened["passes/tests/text"] ==
        "- tests/add.test.js loses 1 assertion\n- tests/smoke.sh is deleted\n- tests/test é.py loses 1 test\n"
        "- tests/x_test.go gains 1 skip\n- tests/z.cpp loses 1 assertion");

  world.set_settings("review.guard_tests = false\n" + merges_itself);
  const Answer allowed = after("mv z.cpp z.cpp.bak");
  CHECK(allowed.state() == "DONE/merged");
  CHECK(allowed.each("passes/tests/answer/signs", "what") == "loses 1 test");
}
