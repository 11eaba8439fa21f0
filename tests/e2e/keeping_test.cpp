// What counts as an agent's work, and that nothing else is committed or merged.
#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("leftovers are never committed on another branch, least of all the base") {
  const World world{"git switch -q main; echo bad > bad", "[[repositories]]\nbase = 'main'"};
  world.sh("git switch -qc elsewhere");
  CHECK(world.run().state() == "REVIEW/awaiting_decision");
  CHECK(world.sh("git rev-list --count main") == "1");
  CHECK_THAT(world.ok({"task", "diff", "T-1"}).out, Has("+bad"));
}

TEST_CASE("a commit that the user has dropped from the base does not come back with a merge") {
  const std::string method = GENERATE("squash", "merge", "rebase");
  const World world{"touch work", "merge.method = '" + method + "'"};
  world.sh("touch oops; git add oops; git commit -qm Oops");
  world.run();
  world.sh("git reset -q --keep HEAD~1");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("git ls-files; git log --format=%s | grep -c Oops || true") ==
        "README.md\ndrudge.toml\nwork\n0");
}

TEST_CASE("what setup made is not taken for work after a session that did not finish") {
  const World world{R"(touch work; mkdir "$SCRATCH/once" && exit 1; true)",
                    "[[repositories]]\nsetup = ['touch generated; echo more >> README.md']"};
  CHECK(world.run().state() == "BLOCKED/failed");
  CHECK(world.sh("git diff --name-only main " + world.ok({"task", "resume", "T-1", "--wait"})["branch"]) ==
        "work");
}

TEST_CASE("a copied file is not committed or parked when the agent stops ignoring it") {
  const std::string ending = GENERATE("true", "false");
  const World world{"echo other > .gitignore; echo MORE=1 >> .env; " + ending,
                    "[[repositories]]\ncopy = ['.env']"};
  world.sh("echo .env > .gitignore; git add .gitignore; git commit -qm Ignore; echo PASS=hunter2 > .env");
  world.run();
  CHECK_THAT(world.ok({"task", "diff", "T-1"}).out, Has("+other"));
  CHECK(world.sh("git log --all --oneline -S hunter2").empty());
}

TEST_CASE("what an unfinished rebase had stashed is kept") {
  const World world{
      "touch c; git add c; git commit -qm c; echo precious >> README.md; git rebase --autostash -x false "
      "HEAD~1"};
  CHECK_THAT(world.sh("git show " + world.run()["kept/0/ref"] + ":README.md"), Has("precious"));
}

TEST_CASE("conflict markers from the agent's own merge go back to it") {
  const World world{
      "test $DRUDGE_SESSION_KIND = fix || { echo ours > README.md; git commit -qam Ours; git merge side || "
      "true; }",
      "limits.attempts = 2"};
  world.sh("git switch -qc side; echo theirs > README.md; git commit -qam Theirs; git switch -q main");
  const Answer task = world.run();
  CHECK(task["status"] == "BLOCKED");
  CHECK_THAT(task["reason"], Has("conflict markers are left in README.md"));
}

TEST_CASE("a list's namesakes are all added, and its comments are not") {
  const World world;
  const std::string list =
      "- [ ] Write tests\n  for the API\n- [ ] Write tests\n  for the page\n<!--\n- [ ] Drop "
      "it\n-->\n-\u00a0[\u00a0]\u00a0Ship\n";
  world.drudge({"task", "add", "--from", "-"}, list);
  CHECK(world.drudge({"task", "add", "--from", "-"}, "- [x]" + list.substr(5))["task_ids"] ==
        R"(["T-2","T-3"])");
  CHECK(world.ok({"task", "list"}).each("tasks", "title") == "Write tests Write tests Ship");
}

TEST_CASE("a spent budget stays spent over an export and an import") {
  const World world{R"(echo '{"type":"usage","input_tokens":500,"cost_usd":2}'; hold never)"};
  world.run("Work", {"--budget", "100"});
  world.ok({"export", "--dir", "../out"});
  world.ok({"import", "--dir", "../out", "--db", "../new.sqlite"});
  CHECK(world.drudge({"task", "resume", "T-1", "--db", "../new.sqlite"})["kind"] == "BudgetExceeded");
  CHECK(world.ok({"task", "show", "T-1", "--db", "../new.sqlite"})["cost_usd"] == "2");
  CHECK(world.ok({"replay", "--all", "--db", "../new.sqlite"})["consistent"] == "true");
}

TEST_CASE("removing a dependency does not set its queued dependants loose") {
  const World world;
  world.add("First");
  world.add("Second", {"--depends-on", "T-1", "--queue"});
  CHECK(world.ok({"task", "rm", "T-1"})["dependants"] == R"(["T-2"])");
  CHECK(world.show("T-2").state() == "BLOCKED/dependency");
  CHECK(world.ok({"task", "decide", "T-2", "retry"}).state() == "READY/queued");
}

TEST_CASE("an outside worker keeps its lease while the settings are broken") {
  const World world;
  const std::string session =
      world.ok({"session", "start", world.add("Work"), "--owner", "sam"})["session_id"];
  world.set_settings("[half");
  world.ok({"session", "checkpoint", session, "--summary", "s", "--evidence", "e", "--next", "n", "--tokens",
            "1"});
  CHECK(world.ok({"session", "finish", session, "--evidence", "e"})["status"] == "REVIEW");
}

TEST_CASE("a project whose directory is renamed keeps its tasks") {
  World world;
  world.ok({"init"});
  world.run();
  fs::rename(world.repository(), world.cwd = world.scratch() / "renamed");
  CHECK(world.ok({"task", "list"}).each("tasks", "project") == "renamed");
  CHECK_THAT(world.run_file(0, "prompt.txt"), Has("Do the work"));
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.run().state() == "REVIEW/awaiting_decision");
}
