// Decisions and the merge line.
#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

const std::string two_commits =
    "for name in a b; do echo $name > $name.txt; git add .; git commit -qm \"feat: $name\"; done";
const std::string counted_verify = "[[repositories]]\nverify = ['git rev-parse HEAD >> $SCRATCH/checked']";
// Keeps both sides of a conflict.
const std::string same_line = R"(if [ "$DRUDGE_SESSION_KIND" = conflict ]; then
                                   mkdir "$SCRATCH/resolving"; sed -i '/^[<=>]\{7\}/d' README.md; rmdir "$SCRATCH/resolving"
                                 else echo started; hold go; echo "$DRUDGE_TASK_ID" > README.md; fi)";

void commit_on_main(const World& world, const std::string& file, const std::string& text = "mine") {
  world.sh(fmt::format("echo {1} > {0}; git add {0}; git commit -qm 'Mine'", file, text));
}

}  // namespace

TEST_CASE("accepting merges by the chosen method, and the commit that was verified becomes the base") {
  const auto [method, history] =
      GENERATE(table<std::string, std::string>({{"squash", "Work\nMine\nFirst commit"},
                                                {"merge", "Work\nMine\nFirst commit"},
                                                {"rebase", "feat: b\nfeat: a\nMine\nFirst commit"}}));
  const World world{two_commits, fmt::format("merge.method = '{}'\n{}", method, counted_verify)};
  world.run("Work");
  commit_on_main(world, "mine.txt");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("git log --first-parent --format=%s") == history);
  CHECK(world.sh("git rev-list --count --merges main") == (method == "merge" ? "1" : "0"));
  CHECK(world.sh("cat a.txt b.txt mine.txt; git status --porcelain") == "a\nb\nmine");
  CHECK(lines(world.wait_for_file("checked")).back() == world.sh("git rev-parse main"));
  CHECK(world.ok({"replay", "--all"})["divergences"] == "[]");
}

TEST_CASE("an unmoved base is not verified again, and PR.md becomes the message") {
  const World world{two_commits + "; printf '# fix: both\\n\\nUses `a` and `b`.\\n' > .drudge/PR.md",
                    counted_verify};
  const std::string head = world.run()["changes/0/head"];
  CHECK(world.drudge({"task", "decide", "T-1", "accept", "--head", "0000000"})["kind"] == "Conflict");
  CHECK(world.drudge({"task", "decide", "T-1", "accept", "--head", head + ",0000000"})["kind"] == "Conflict");
  const Answer done =
      world.ok({"task", "decide", "T-1", "accept", "--head", head.substr(0, 8), "--reason", "Looks right"});
  CHECK(done["decisions/0/actor"] == "tester");
  CHECK(done["decisions/0/heads/."] == head);
  CHECK(world.wait_for_file("checked") == head);
  CHECK(world.sh("git log -1 --format=%B") == "fix: both\n\nUses `a` and `b`.\n\nTask: T-1");
  CHECK(world.accept()["kind"] == "Conflict");
}

TEST_CASE("a base that is not checked out moves without touching the user's files") {
  const World world{two_commits, "[[repositories]]\nbase = 'main'"};
  world.sh("git switch -qc mine; echo dirty > a.txt");
  world.run();
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("git show main:a.txt; cat a.txt; git branch --show-current") == "a\ndirty\nmine");
}

TEST_CASE("uncommitted work that is not in the way stays exactly as it is") {
  const World world{two_commits};
  world.run();
  world.sh("echo staged > README.md; git add README.md; echo edited >> README.md; echo new > notes.txt");
  const std::string before = world.sh("git status --porcelain; git diff; git diff --cached");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("git status --porcelain; git diff; git diff --cached; git stash list") == before);
}

TEST_CASE("a file in the way is named and never overwritten, even if it is ignored or autostash is on") {
  const std::string file = GENERATE("README.md", "untracked.txt", ".env", "build/out.txt");
  const World world{
      fmt::format("mkdir -p build; echo agent > {0}; git add -f {0}; git commit -qm Add", file)};
  world.sh("git config merge.autoStash true; printf '.env\\nbuild/\\n' > .git/info/exclude");
  world.run();
  world.sh("mkdir -p build; echo mine > " + file);
  const Answer waiting = world.accept();
  CHECK(waiting.state() == "ACCEPTED/waiting_checkout");
  CHECK_THAT(waiting["reason"], Has(file));
  CHECK(world.sh("git stash list; git rev-list --count main; cat " + file) == "1\nmine");

  world.sh(fmt::format("rm {}; git checkout -q .", file));
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat " + file) == "agent");
}

TEST_CASE("a task that waits for the checkout holds up no other, and reconcile retries it") {
  const World world;
  world.run();
  world.run();
  world.sh("echo mine > T-1.txt");
  CHECK(world.ok({"task", "decide", "T-1", "T-2", "accept"}).each("tasks", "phase") ==
        "waiting_checkout merged");
  world.sh("rm T-1.txt");
  world.ok({"reconcile"});
  CHECK(world.show().state() == "DONE/merged");
}

TEST_CASE("a base that the user is rebasing is left alone") {
  const World world;
  commit_on_main(world, "mine.txt");
  world.run();
  world.sh("git rebase -q --exec false HEAD~1 > /dev/null 2>&1 || true");
  CHECK_THAT(world.accept()["reason"], Has("being rebased"));
}

TEST_CASE("work that fails with the new base goes back to its agent, and needs a new decision") {
  const World world{"if [ -e clash.txt ]; then rm clash.txt; else echo x > x.txt; fi",
                    "[[repositories]]\nverify = ['! test -e x.txt -a -e clash.txt']"};
  world.run();
  commit_on_main(world, "clash.txt");
  const Answer again = world.accept();
  CHECK(again.state() == "REVIEW/awaiting_decision");
  CHECK(again.each("sessions", "kind") == "implement check check fix check");
  CHECK(world.sh("git log -1 --format=%s") == "Mine");
  CHECK(world.accept().state() == "DONE/merged");
}

TEST_CASE("a conflict is resolved by the agent under any method, and needs a new decision") {
  const std::string method = GENERATE("squash", "merge", "rebase");
  const World world{same_line, fmt::format("merge.method = '{}'", method)};
  world.release("go");
  world.run();
  commit_on_main(world, "README.md");
  CHECK(world.accept().state() == "REVIEW/awaiting_decision");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat README.md") == "T-1\nmine");
}

TEST_CASE("a conflict blocks the task when no agent may resolve it, or the markers stay") {
  const std::string settings = GENERATE("merge.resolve_conflicts = false", "limits.attempts = 2");
  const World world{"[ \"$DRUDGE_SESSION_KIND\" = conflict ] || echo agent > README.md", settings};
  world.run();
  commit_on_main(world, "README.md");
  const Answer blocked = world.accept();
  CHECK(blocked.exit_code == 1);
  CHECK(blocked.state() == "BLOCKED/conflict");
  CHECK_THAT(blocked["reason"], Has("README.md"));
  CHECK(world.sh("cat README.md; git status --porcelain") == "mine");
}

TEST_CASE("four tasks on one line all merge, with at most three conflict sessions, one at a time") {
  const World world{same_line, "merge.policy = 'auto'\nlimits.drudgers = 4\n" + counted_verify};
  for (int i = 0; i < 4; ++i) world.launch();
  world.release("go");
  for (const char* task : {"T-1", "T-2", "T-3", "T-4"}) world.wait_for_state("DONE/merged", task);
  CHECK(world.sh("sort README.md") == "T-1\nT-2\nT-3\nT-4");
  CHECK(world.sh("git rev-list --count main") == "5");
  CHECK(world.sql("SELECT count(*) FROM sessions WHERE kind = 'conflict'") == "3");
  CHECK(world.sql(
            "SELECT count(*) FROM sessions a, sessions b WHERE a.kind = 'conflict' AND b.kind = 'conflict' "
            "AND a.serial < b.serial AND b.started_at < a.ended_at") == "0");
}

TEST_CASE("the standing decision needs a passing verify command and no protected path") {
  const World world{"echo x > \"$DRUDGE_TASK_ID.txt\"", "merge.policy = 'auto'"};
  CHECK_THAT(world.run()["reason"], Has("no verify command"));
  world.set_settings("merge.policy = 'auto'\n" + counted_verify);
  const Answer merged = world.run();
  CHECK(merged.state() == "DONE/merged");
  CHECK(merged["decisions/0/actor"] == "merge.policy");
  world.set_agent(GENERATE("mkdir -p .github/workflows/deep; echo x > .github/workflows/deep/ci.yml",
                           "git mv drudge.toml elsewhere.toml"));
  const Answer held = world.run();
  CHECK(held.state() == "REVIEW/awaiting_decision");
  CHECK_THAT(held["reason"], Has("protected"));
}

TEST_CASE("a branch that someone moved after its check is not merged") {
  const World world;
  const std::string branch = world.run()["branch"];
  world.sh("git switch -q " + branch + "; git commit -q --allow-empty -m More; git switch -q main");
  CHECK(world.accept()["kind"] == "Conflict");
  CHECK(world.show().state() == "IN_PROGRESS/taken");
}

TEST_CASE("a crash just before or just after the base moves ends in exactly one merge") {
  const std::string before = GENERATE("", "/usr/bin/git \"$@\"; ");
  const World world;
  world.run();
  const fs::path git = world.scratch() / "bin" / "git";
  write_file(
      git, fmt::format(
               "#!/bin/sh\nif [ \"$1\" = merge ]; then {}kill -9 $PPID; exit; fi\nexec /usr/bin/git \"$@\"\n",
               before));
  fs::permissions(git, fs::perms::owner_all);
  CHECK(world.accept().exit_code == 137);
  fs::remove(git);
  CHECK(world.show().state() == "DONE/merged");
  CHECK(world.sh("git rev-list --count main; git status --porcelain") == "2");
}
