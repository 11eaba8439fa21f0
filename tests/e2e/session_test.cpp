// What an agent gets, what it may hand back, and the limits under which it runs.
#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("an agent's work reaches review, and the user's checkout is as it was") {
  const World world{
      R"(echo '{"type":"session","id":"abc"}'; echo '{"type":"tool","name":"bash","input":"make"}'
                       echo new > new.txt; git add new.txt; git commit -qm 'feat: add'; echo left > left.txt
                       echo '{"type":"usage","input_tokens":1200,"output_tokens":50,"cache_read_tokens":5,"cost_usd":0.004}'
                       echo '{"type":"result","ok":true,"text":"Fixed.","turns":3}')"};
  const Answer task = world.run("Fix the $(parser) `now`");
  CHECK(task.exit_code == 0);
  CHECK(task.state() == "REVIEW/awaiting_decision");
  CHECK(task["branch"] == "drudge/T-1-fix-the-parser-now");
  CHECK(task["tokens"] == "1255");
  CHECK(task["cost_usd"] == "0.004");
  CHECK(task["sessions/0/agent_session_id"] == "abc");
  CHECK(task["sessions/0/last_message"] == "Fixed.");
  CHECK(task["sessions/0/turns"] == "3");
  CHECK(world.run_file(0, "exit") == "0\n");
  CHECK(world.run_file(0, "harness") == "command\n");
  CHECK(world.sh("git log --format=%s main.." + task["branch"]) ==
        "chore: Fix the $(parser) `now`\nfeat: add");
  CHECK(world.sh("git status --porcelain; git stash list; ls") == "README.md\ndrudge.toml");
  CHECK_THAT(world.ok({"task", "diff", "T-1"}).out, Has("+left") && Has("+new"));
  CHECK_THAT(world.ok({"task", "runlog", "T-1"}).out, Has("bash make"));
  CHECK(lines(world.ok({"task", "runlog", "T-1", "--raw"}).out).size() == 4);
  CHECK_THAT(world.ok({"task", "runlog", "T-1", "--follow"}).out, Has(R"("name":"bash")"));
}

TEST_CASE("the agent gets the whole description, as it was written") {
  const World world{"cp \"$PROMPT\" prompt.txt"};
  const std::string description = "{{title}} stays. " + std::string(900'000, 'x') + " The end.";
  world.drudge({"task", "add", "Long", "--description-file", "-"}, description);
  const Answer task = world.ok({"task", "run", "T-1", "--wait"});
  CHECK(contains(world.sh("git show " + task["branch"] + ":prompt.txt"), description));
}

TEST_CASE("a project's own template replaces the prompt, but cannot drop the task") {
  const World world{"true", "agent.prompt = 'prompt.md'"};
  world.sh("echo 'Do {{title}} on {{branch}}: {{description}}' > prompt.md");
  world.run("it", {"--description", "well"});
  CHECK(world.run_file(0, "prompt.txt") == "Do it on drudge/T-1-it: well\n");
  world.sh("echo 'Do {{title}}' > prompt.md");
  CHECK_THAT(world.run()["error"], Has("would not get its task"));
}

TEST_CASE("a dry run shows the prompt and the command, and writes nothing") {
  const World world;
  world.add("Plan it");
  const Answer plan = world.ok({"task", "run", "T-1", "--dry-run"});
  CHECK(plan["slot"] == "1");
  CHECK_THAT(plan["prompt"], Has("Plan it") && Has("AGENTS.md"));
  CHECK_THAT(plan["argv/0"], Has("bin/agent"));
  world.ok({"run", "Another", "--dry-run"});
  CHECK(world.ok({"task", "list"}).each("tasks", "status") == "INBOX");
  CHECK(world.sh("git branch --format='%(refname:short)'; ls -A") == "main\n.git\nREADME.md\ndrudge.toml");
}

TEST_CASE("an agent that changes nothing is never accepted automatically") {
  const World world{"echo Nothing to do", "merge.policy = 'auto'\n[[repositories]]\nverify = ['true']"};
  CHECK(world.run().state() == "REVIEW/no_changes");
  CHECK(world.sh("git branch --list 'drudge/*'").empty());
  CHECK(world.accept().state() == "DONE/accepted");
}

TEST_CASE("a failed agent blocks its task, and a resume gives its files back") {
  const World world{"echo half > half.txt; echo boom >&2; exit 7"};
  const Answer failed = world.run();
  CHECK(failed.exit_code == 1);
  CHECK(failed.state() == "BLOCKED/failed");
  CHECK_THAT(failed["reason"], Has("code 7") && Has("boom"));
  CHECK(world.sh("git show " + failed["kept/0/ref"] + ":half.txt") == "half");
  world.set_agent("echo whole >> half.txt");
  CHECK(world.sh("git show " + world.ok({"task", "resume", "T-1", "--wait"})["branch"] + ":half.txt") ==
        "half\nwhole");
}

TEST_CASE("an agent's report of failure outweighs its exit code") {
  const World world{R"(echo '{"type":"result","ok":false,"text":"Could not."}')"};
  CHECK(world.run().state() == "BLOCKED/failed");
}

TEST_CASE("a question blocks the task until the answer resumes the same conversation") {
  const World world{R"(echo '{"type":"session","id":"talk"}'
                       if [ -z "$DRUDGE_RESUME" ]; then echo 'Tabs or spaces?' > .drudge/QUESTIONS.md
                       else echo "$DRUDGE_RESUME" > answer.txt; grep 'Use tabs' "$PROMPT" >> answer.txt; fi)"};
  const Answer asked = world.run();
  CHECK(asked.state() == "BLOCKED/question");
  CHECK(asked["reason"] == "Tabs or spaces?");
  const Answer answered = world.ok({"task", "resume", "T-1", "--message", "Use tabs", "--wait"});
  CHECK(answered.state() == "REVIEW/awaiting_decision");
  CHECK(world.sh("git show " + answered["branch"] + ":answer.txt") == "talk\nUse tabs");
}

TEST_CASE("follow-ups become tasks in the inbox, once") {
  const World world{
      R"(date +%N > x.txt; printf -- '- Split the lexer\r\n  It is long.\r\n- [x] Done already\r\n' > .drudge/FOLLOWUPS.md)"};
  world.run();
  world.ok({"task", "resume", "T-1", "--wait"});
  CHECK(world.ok({"task", "list", "--status", "inbox"}).each("tasks", "title") == "Split the lexer");
  CHECK_THAT(world.show("T-2")["description"], Has("It is long."));
}

TEST_CASE("what is handed back is never committed, and a link in its place is not followed") {
  const World world{
      R"(echo x > x.txt; echo 'fix: it' > .drudge/PR.md; git add -f x.txt .drudge/PR.md; git commit -qm Both
                       ln -s "$HOME/.gitconfig" .drudge/QUESTIONS.md)"};
  const Answer task = world.run();
  CHECK(task.state() == "REVIEW/awaiting_decision");
  CHECK(world.sh("git log --format= --name-only main.." + task["branch"]) == "x.txt");
  CHECK(world.run_file(0, "pull-requests/PR.md") == "fix: it\n");
}

TEST_CASE("a refused agent keeps its work and uses no attempt") {
  const World world{
      R"(echo half > half.txt; echo '{"type":"refusal","kind":"usage_limit","message":"Limit reached","reset_at":1900000000}'; exit 1)"};
  const Answer refused = world.run();
  CHECK(refused.exit_code == 1);
  CHECK(refused.state() == "READY/waiting_limit");
  CHECK(refused["attempts"] == "0");
  CHECK(refused["sessions/0/outcome"] == "never_got_going");
  CHECK_THAT(refused["reason"], Has("usage_limit") && Has("Limit reached"));
  CHECK(world.ok({"drudger", "list"})["drudgers/0/agent_health"] == "refused");
  world.set_agent("test -f half.txt");
  CHECK(world.ok({"task", "run", "T-1", "--wait"}).state() == "REVIEW/awaiting_decision");
  CHECK(world.ok({"drudger", "list"})["drudgers/0/agent_health"] == "ready");
}

TEST_CASE("a silent agent uses an attempt, and blocks its task when none is left") {
  const World world{"hold never", "[limits]\nfirst_output = '200ms'\nattempts = 2"};
  world.add("Work");
  const Answer first = world.drudge({"task", "run", "T-1"});
  CHECK(first.exit_code == 3);
  CHECK_THAT(first["error"], Has("limits.first_output"));
  CHECK(world.show().state() == "INBOX");
  CHECK(world.drudge({"task", "run", "T-1", "--wait"}).state() == "BLOCKED/failed");
}

TEST_CASE("a quiet agent needs babysitting") {
  const World world{"echo started; hold never", "limits.quiet = '100ms'"};
  world.launch();
  wait_until([&] { return world.ok({"task", "status", "T-1"})["outcome"] == "needs_babysitting"; });
  CHECK(world.ok({"status"})["needs_you/0/id"] == "T-1");
}

TEST_CASE("an agent that runs too long is stopped") {
  const World world{"echo started; hold never", "limits.run_time = '200ms'"};
  CHECK(world.run().state() == "BLOCKED/budget");
  CHECK_THAT(world.show()["reason"], Has("limits.run_time"));
}

TEST_CASE("usage reaches the ledger while the agent runs, and the cost limit stops it for good") {
  const World world{
      R"(spend() { echo '{"type":"usage","input_tokens":100,"cost_usd":0.6}'; }; spend; hold go; spend; hold never)",
      "limits.task_cost_usd = 1"};
  world.launch();
  wait_until([&] { return world.show()["cost_usd"] == "0.6"; });
  world.release("go");
  CHECK(world.wait_for_state("BLOCKED/budget")["cost_usd"] == "1.2");
  CHECK(world.drudge({"task", "resume", "T-1"})["kind"] == "BudgetExceeded");
  CHECK(world.show().state() == "BLOCKED/budget");
}

TEST_CASE("a cost that comes from the price table is marked as an estimate") {
  const World world{
      R"(echo '{"type":"usage","model":"small-2","input_tokens":1000000,"output_tokens":100000}')",
      "[prices.small]\ninput = 1\noutput = 10"};
  const Answer task = world.run();
  CHECK(task.number("cost_usd") == 2);
  CHECK(task["cost_estimated"] == "true");
}

TEST_CASE("a huge line, bytes that are no text and a half-written event are kept and survived") {
  const World world{R"(head -c 34000000 /dev/zero | tr '\0' x; echo; printf '\377\376 odd\n'; echo x > x.txt
                       echo '{"type":"usage","input_tokens":5}'; printf '{"type":"usage","inp')"};
  const Answer task = world.run();
  CHECK(task.state() == "REVIEW/awaiting_decision");
  CHECK(task["tokens"] == "5");
  CHECK(world.run_file(0, "stream.jsonl").size() > 34'000'000);
  CHECK_THAT(world.run_file(0, "events.jsonl"), Has("skipped a line of over 32 MiB"));
}

TEST_CASE("an agent whose output passes 1 GiB is stopped") {
  const World world{"cat /dev/zero"};
  CHECK_THAT(world.run()["reason"], Has("1 GiB"));
}

TEST_CASE("a forge's token reaches no agent, log or ledger row") {
  World world{R"(env; cat /proc/$PPID/cmdline; echo
                 echo found $(cat "$SCRATCH/leak") | tee .drudge/PR.md; echo x > x.txt)",
              "[[repositories]]\nsetup = ['env']\nverify = ['env; cat $SCRATCH/leak']"};
  world.env["GH_TOKEN"] = "a-very-secret-value";
  world.env["UNRELATED"] = "not-for-agents";
  write_file(world.scratch() / "leak", "a-very-secret-value");
  const Answer task = world.run();
  CHECK(task["summary"] == "found [secret]");
  CHECK(world.sh("grep -rlE 'a-very-secret-value|not-for-agents|GH_TOKEN=' .drudge \"$HOME/.drudge\" || true")
            .empty());
  world.set_settings("agent.env = ['GH_TOKEN']");
  CHECK_THAT(world.run()["error"], Has("no agent may have"));
}

TEST_CASE("an agent cannot accept work") {
  const World world;
  world.run();
  world.set_agent(shell_words({World::program(), "task", "decide", "T-1", "accept"}) +
                  " > \"$SCRATCH/said\" || true");
  world.run();
  CHECK_THAT(world.wait_for_file("said"), Has("an agent cannot accept"));
  CHECK(world.show()["status"] == "REVIEW");
}
