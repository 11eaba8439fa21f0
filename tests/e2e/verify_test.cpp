// The gates between an agent's "done" and review: hooks, signing and the verify commands.
#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("a failed verify goes back to the same conversation with its output") {
  const World world{R"(echo '{"type":"session","id":"talk"}'; echo "${DRUDGE_RESUME:-wrong}" > x.txt)",
                    "[[repositories]]\nverify = ['echo \"got $(cat x.txt)\"; grep -q talk x.txt']"};
  const Answer task = world.run();
  CHECK(task.state() == "REVIEW/awaiting_decision");
  CHECK(task.each("sessions", "kind") == "implement check fix check");
  CHECK(task.each("sessions", "outcome") == "finished failed finished finished");
  CHECK(task["attempts"] == "2");
  CHECK_THAT(world.run_file(2, "prompt.txt"), Has("got wrong") && Has("UNTRUSTED"));
}

TEST_CASE("verify sees the exact commit, under the user's settings and not the agent's") {
  const World world{"echo x > x.txt; echo '' > drudge.toml",
                    "limits.attempts = 1\n[[repositories]]\nverify = ['git rev-parse HEAD >> $SCRATCH/heads; "
                    "touch litter; test ! -e x.txt']"};
  const Answer task = world.run();
  CHECK(task.state() == "BLOCKED/checks_failed");
  CHECK_THAT(task["reason"], !Has("base fails"));
  CHECK(world.wait_for_file("heads") == world.sh("git rev-parse " + task["branch"] + " main"));
  CHECK(task["kept"] == "[]");
}

TEST_CASE("a base that fails verify stops nothing, and is named when the attempts run out") {
  const World world{"date +%N > x.txt",
                    "limits.attempts = 2\n[[repositories]]\nverify = ['test -e cure.txt']"};
  const Answer failed = world.run();
  CHECK(failed.state() == "BLOCKED/checks_failed");
  CHECK_THAT(failed["reason"], Has("the base fails too"));
  world.set_agent("touch cure.txt");
  CHECK(world.ok({"task", "resume", "T-1", "--wait"}).state() == "REVIEW/awaiting_decision");
}

TEST_CASE("the one error in the middle of a 5 MB log reaches the agent in a small prompt") {
  const World world{"echo \"$DRUDGE_SESSION_KIND\" > x.txt",
                    "[[repositories]]\nverify = ['grep -q fix x.txt || { seq 400000; echo \"lexer.c:7: "
                    "error: no\" such token; seq 400000; false; }']"};
  const Answer task = world.run();
  const std::string prompt = world.run_file(2, "prompt.txt");
  CHECK_THAT(prompt,
             Has("lexer.c:7: error: no such token") && Has(task["sessions/1/checked/."].substr(0, 10)));
  CHECK(prompt.size() < 20'000);
}

TEST_CASE("a verify command that hangs is ended at check_time") {
  const World world{"echo x > x.txt; git add .; git commit -qm X",
                    "[limits]\nattempts = 1\ncheck_time = '300ms'\n[[repositories]]\nverify = ['test ! -e "
                    "x.txt || hold never']"};
  CHECK_THAT(world.run()["reason"], Has("verify command") && Has("limits.check_time"));
}

TEST_CASE("an interrupted check runs again, with no agent and no attempt") {
  const World world{"echo x > x.txt; echo done",
                    "[[repositories]]\nverify = ['echo > $SCRATCH/checking; hold go']"};
  world.launch();
  world.wait_for_file("checking");
  world.kill_everything();
  world.release("go");
  const Answer task = world.wait_for_state("REVIEW/awaiting_decision");
  CHECK(task.each("sessions", "outcome") == "finished interrupted finished");
  CHECK(task["attempts"] == "1");
}

TEST_CASE("when the pre-commit hook rejects the leftovers, the agent gets its output and its files") {
  const World world{
      R"(if [ "$DRUDGE_SESSION_KIND" = fix ]; then sed -i s/bad/good/ x.txt; else echo bad > x.txt; fi)"};
  world.sh(
      "printf '#!/bin/sh\\nif grep -q bad x.txt; then echo \"x.txt is not allowed\"; exit 1; fi' > "
      ".git/hooks/pre-commit; chmod +x .git/hooks/pre-commit");
  const Answer task = world.run();
  CHECK(task.each("sessions", "outcome") == "failed finished");
  CHECK_THAT(world.run_file(1, "prompt.txt"), Has("x.txt is not allowed"));
  CHECK(world.sh("git show " + task["branch"] + ":x.txt") == "good");
}

TEST_CASE(
    "when signing needs a terminal, nothing hangs or merges, and the work goes on once it can be signed") {
  const World world{"echo x > x.txt; git add x.txt; git commit -qm 'feat: x'; echo y > y.txt"};
  world.sh(R"(mkdir -m 700 "$HOME/.gnupg"; echo 'pinentry-mode ask' > "$HOME/.gnupg/gpg.conf"
              gpg -q --batch --pinentry-mode loopback --passphrase secret --quick-gen-key 'Locked <locked@localhost>' ed25519 2> /dev/null
              gpg -q --batch --pinentry-mode loopback --passphrase '' --quick-gen-key 'Open <open@localhost>' ed25519 2> /dev/null
              gpgconf --kill gpg-agent; git config commit.gpgsign true; git config user.signingkey locked@localhost)");
  const Answer blocked = world.run();
  CHECK(blocked.state() == "BLOCKED/tool");
  CHECK_THAT(blocked["reason"], Has("commit.gpgsign"));
  CHECK(world.accept()["kind"] == "Conflict");

  world.sh("git config user.signingkey open@localhost");
  CHECK(world.ok({"task", "resume", "T-1", "--wait"}).each("sessions", "kind") == "implement");
  CHECK(world.sh("git log --format=%G? main.." + blocked["branch"]) == "G\nG");
  world.accept();
  CHECK(world.sh("git log -1 --format=%G?; cat x.txt y.txt") == "G\nx\ny");
}

TEST_CASE("a harness's attribution is removed from commit messages, unless the project keeps it") {
  const bool strips = GENERATE(true, false);
  const World world{
      R"(echo x > x.txt; git add x.txt
                       git commit -qm 'feat: x' -m 'Co-Authored-By: Claude <noreply@anthropic.com>' -m 'Co-authored-by: Tester <tester@localhost>'
                       echo '{"type":"result","subtype":"success","is_error":false,"result":"Done."}')",
      fmt::format("agent.harness = 'claude'\nagent.strip_attribution = {}\nagents.claude.program = 'agent'",
                  strips)};
  const std::string message = world.sh("git log -1 --format=%B " + world.run()["branch"]);
  CHECK(contains(message, "Claude") != strips);
  CHECK_THAT(message, Has("feat: x") && Has("Co-authored-by: Tester"));
}
