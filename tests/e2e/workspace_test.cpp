// Drudgers and their workspaces.
#include <set>

#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

std::string file_on_branch(const World& world, const Answer& task, const std::string& file) {
  return world.sh(fmt::format("git show {}:{}", task["branch"], file));
}

// A project whose root is no repository, with the repositories api and web.
void make_two_repositories(const World& world) {
  world.sh(
      "rm -rf .git README.md drudge.toml; for name in api web; do git init -q $name; echo $name > "
      "$name/README.md; "
      "git -C $name add .; git -C $name commit -qm First; done");
  world.ok({"init", "--verify", "test -e README.md"});
}

}  // namespace

TEST_CASE("three agents get three Drudgers with ports of their own, and a fourth is refused") {
  const World world{"echo \"$DRUDGE_PORT\" > \"$SCRATCH/$DRUDGE_TASK_ID\"; echo started; hold go"};
  std::set<int> blocks;
  for (int i = 0; i < 3; ++i) blocks.insert(std::stoi(world.wait_for_file(world.launch()["id"])) / 10);
  CHECK(blocks.size() == 3);
  CHECK(world.ok({"drudger", "list"}).each("drudgers", "task_id") == "T-1 T-2 T-3");
  const Answer refused = world.drudge({"task", "run", world.add("Fourth")});
  CHECK(refused["kind"] == "Conflict");
  CHECK_THAT(refused["error"], Has("limits.drudgers"));
  world.set_settings("limits.drudgers = 9");
  world.add_machine_settings("ceilings.drudgers = 3");
  CHECK_THAT(world.drudge({"task", "run", "T-4"})["error"], Has("ceilings.drudgers"));
  world.ok({"stop", "T-2"});
  CHECK(world.ok({"task", "run", "T-4"})["slot"] == "2");
}

TEST_CASE("a Drudger is reused with its ignored files and nothing else, also by another harness") {
  const World world{
      "ls -A > \"$SCRATCH/$DRUDGE_TASK_ID\"; mkdir -p node_modules; touch node_modules/x $DRUDGE_TASK_ID.txt",
      "[agents.other]\nplugin = 'command'\nargv = ['agent']"};
  world.sh("echo node_modules > .git/info/exclude");
  world.run();
  world.run("Second", {"--agent", "other"});
  CHECK_THAT(world.wait_for_file("T-2"), Has("node_modules") && !Has("T-1.txt"));
  const Answer pool = world.ok({"drudger", "list"});
  CHECK(pool.each("drudgers", "harness") == "other");
  CHECK(pool["drudgers/0/workspace_health"] == "usable");
  CHECK(pool["drudgers/0/sandbox_health"] == "usable");
  CHECK(world.sh("git branch -q -D drudge/T-2-second && echo free") == "free");
}

TEST_CASE("branches are named by the format, and never take a name that is in use") {
  const World world{"echo x > x.txt", "project.branch = 'work/{{ticket}}/{{slug}}'"};
  CHECK(world.run("Fix it", {"--ticket", "AB/12 ~x"})["branch"] == "work/AB-12-x/fix-it");
  CHECK(world.run("Fix it")["branch"] == "work/fix-it");
  CHECK(world.run("Fix it")["branch"] == "work/fix-it-2");
}

TEST_CASE("work is cut from the remote's HEAD, or from the task's own base") {
  const World world{"git log -1 --format=%s > from.txt"};
  world.sh(
      "git update-ref refs/remotes/origin/main main; git symbolic-ref refs/remotes/origin/HEAD "
      "refs/remotes/origin/main; "
      "git switch -qc side; git commit -q --allow-empty -m Side");
  CHECK(file_on_branch(world, world.run(), "from.txt") == "First commit");
  CHECK(file_on_branch(world, world.run("On the side", {"--base", "side"}), "from.txt") == "Side");
  CHECK_THAT(world.run("Nowhere", {"--base", "absent"})["error"], Has("absent is not a local branch"));
}

TEST_CASE("setup can extend PATH and install hooks, and what it leaves is not the agent's work") {
  const World world{"tool > x.txt", R"([[repositories]]
setup = ['mkdir -p $SCRATCH/tools; printf "#!/bin/sh\necho from-tool" > $SCRATCH/tools/tool; chmod +x $SCRATCH/tools/tool',
         'echo $SCRATCH/tools >> $DRUDGE_PATH', 'tool; echo litter > litter.txt; echo churn >> README.md',
         'printf "#!/bin/sh\necho > $SCRATCH/hooked" > $DRUDGE_HOOKS/pre-commit; chmod +x $DRUDGE_HOOKS/pre-commit'])"};
  const Answer task = world.run();
  CHECK(file_on_branch(world, task, "x.txt") == "from-tool");
  CHECK(world.sh("git diff --name-only main " + task["branch"]) == "x.txt");
  CHECK(task["kept"] == "[]");
  CHECK_THAT(world.run_file(0, "setup.log"), Has("from-tool\n"));
  CHECK(fs::exists(world.scratch() / "hooked"));
  CHECK(!fs::exists(world.repository() / ".git" / "hooks" / "pre-commit"));
}

TEST_CASE("a failing setup starts no agent, and leaves the task as it was") {
  const World world{"touch \"$SCRATCH/ran\"",
                    "[[repositories]]\nsetup = ['echo no network; false', 'touch $SCRATCH/ran']"};
  const Answer refused = world.drudge({"task", "run", world.add("Work", {"--queue"})});
  CHECK(refused.exit_code == 3);
  CHECK_THAT(refused["error"], Has("no network"));
  CHECK(world.show().state() == "READY/queued");
  CHECK(world.show()["attempts"] == "0");
  CHECK(!fs::exists(world.scratch() / "ran"));
  CHECK(world.sh("git branch --list 'drudge/*'").empty());
}

TEST_CASE("ignored files are copied in, and others are not") {
  const World world{"cat .env conf/local.yml > seen.txt; test ! -e notes.txt",
                    "[[repositories]]\ncopy = ['.env', 'notes.txt', 'absent']"};
  world.sh(
      "printf '.env\\n*.yml\\n' > .gitignore; git add .gitignore; git commit -qm Ignore; mkdir conf; "
      "echo A=1 > .env; echo b > conf/local.yml; echo mine > notes.txt; echo 'conf/*.yml' > "
      ".worktreeinclude");
  const Answer task = world.run();
  CHECK(file_on_branch(world, task, "seen.txt") == "A=1\nb");
  CHECK(world.sh("git diff --name-only main " + task["branch"]) == "seen.txt");
  CHECK_THAT(world.ok({"task", "runlog", "T-1"}).out,
             Has("did not copy absent") && Has("did not copy notes.txt"));
}

TEST_CASE("nested submodules are checked out, no pointer changes by accident, and work in them is kept") {
  const World world{
      "cat lib/inner/name > seen.txt; echo edited > lib/inner/name; git -C lib commit -q --allow-empty -m "
      "Moved"};
  world.sh(
      R"(for name in inner lib; do git init -q ../$name; echo $name > ../$name/name; git -C ../$name add .; git -C ../$name commit -qm $name; done
              add() { git -C $1 -c protocol.file.allow=always submodule -q add "$SCRATCH/$2" $2; git -C $1 commit -qm "Add $2"; }
              add ../lib inner; add . lib; git -c protocol.file.allow=always submodule -q update --init --recursive)");
  const std::string settings = world.sh("cat .git/config");
  const Answer task = world.run();
  CHECK(file_on_branch(world, task, "seen.txt") == "inner");
  CHECK(world.sh("git diff --name-only main " + task["branch"]) == "seen.txt");
  CHECK(file_on_branch(world, world.run(), "seen.txt") == "inner");
  world.ok({"drudger", "nuke", "1"});
  CHECK(world.sh("git log -1 --format=%s " + task["kept/0/ref"]) == "Moved");
  CHECK(world.sh("git show " + task["kept/1/ref"] + ":name") == "edited");
  CHECK(world.sh("git status --porcelain; cat .git/config") == settings);
}

TEST_CASE("a repository that needs Git LFS starts no agent while it is missing") {
  World world;
  world.sh(
      "echo '*.bin filter=lfs diff=lfs merge=lfs -text' > .gitattributes; git add .; git commit -qm LFS; ln "
      "-s /usr/bin/git ../bin/git");
  const std::string path = std::exchange(world.env["PATH"], world.scratch() / "bin");
  const Answer refused = world.run();
  world.env["PATH"] = path;
  CHECK(refused.exit_code == 3);
  CHECK_THAT(refused["error"], Has("git-lfs"));
  CHECK(world.sh("git status --porcelain --ignored; git branch --list 'drudge/*'").empty());
}

TEST_CASE("sparse paths give a small workspace, and the change deletes nothing outside them") {
  const World world{"ls > \"$SCRATCH/$DRUDGE_TASK_ID\"; echo more >> app/file",
                    "[[repositories]]\nsparse = ['app']"};
  world.sh("mkdir app huge; echo a > app/file; echo h > huge/file; git add .; git commit -qm Folders");
  world.run();
  CHECK_THAT(world.wait_for_file("T-1"), Has("app") && !Has("huge"));
  world.accept();
  CHECK(world.sh("git show --format= --name-only; cat huge/file") == "app/file\nh");
  world.set_settings("");
  world.run();
  CHECK_THAT(world.wait_for_file("T-2"), Has("huge"));
}

TEST_CASE("commits made off the branch get a rescue branch, which the task follows") {
  const World world{fmt::format("git switch -q {}; echo x > x.txt; git add .; git commit -qm Astray",
                                GENERATE("--detach", "-c own"))};
  const Answer task = world.run("Work");
  CHECK(task["branch"] == "drudge/T-1-work-rescue");
  world.accept();
  CHECK(world.sh("cat x.txt") == "x");
}

TEST_CASE("commits that an agent resets away stay reachable") {
  const World world;
  const std::string head = world.run()["changes/0/head"];
  world.set_agent("git reset -q --hard main; echo other > other.txt");
  CHECK(world.ok({"task", "resume", "T-1", "--wait"})["kept/0/commit"] == head);
}

TEST_CASE("parking leaves the user's stash alone, and keeps a repository made inside") {
  const World world{"echo x > x.txt; git init -q inner; echo deep > inner/file; exit 1"};
  world.sh("echo mine > README.md; git stash -q");
  const std::string stash = world.sh("git stash list");
  const Answer task = world.run();
  CHECK(world.sh("git stash list") == stash);
  CHECK(read_file(fs::path{task["kept/1/ref"]} / "file") == "deep\n");
}

TEST_CASE("what a person left in an idle workspace is parked, not given to the next task") {
  const World world;
  world.run();
  write_file(world.workspace() / "mine.txt", "mine\n");
  CHECK(world.sh("git diff --name-only main " + world.run()["branch"]) == "T-2.txt");
  CHECK(world.sh("git show " + world.show()["kept/0/ref"] + ":mine.txt") == "mine");
}

TEST_CASE(
    "a workspace that is gone or no longer a worktree is rebuilt, and the user's checkout is never reset") {
  const World world{"echo x > x.txt; rm .git"};
  world.sh("echo dirty > README.md");
  const Answer broken = world.run();
  CHECK(broken.state() == "BLOCKED/tool");
  CHECK(world.ok({"drudger", "list"})["drudgers/0/workspace_health"] == "misplaced");
  CHECK(read_file(fs::path{broken["kept/0/ref"]} / "x.txt") == "x\n");
  world.set_agent("echo y > y.txt");
  CHECK(world.run().state() == "REVIEW/awaiting_decision");
  fs::remove_all(world.workspace());
  world.ok({"drudger", "reclaim"});
  CHECK(world.ok({"drudger", "list"})["drudgers/0/workspace_health"] == "gone");
  CHECK(world.run().state() == "REVIEW/awaiting_decision");
  CHECK(world.sh("cat README.md") == "dirty");
}

TEST_CASE("started from a git hook, drudge ignores that repository's variables") {
  World world;
  world.env["GIT_DIR"] = world.repository() / ".git";
  world.env["GIT_INDEX_FILE"] = world.repository() / ".git" / "index";
  CHECK(world.run().state() == "REVIEW/awaiting_decision");
  CHECK(world.sh("git status --porcelain; git branch --show-current") == "main");
}

TEST_CASE("a task in several repositories merges in none until it can in all") {
  const World world{"echo x > api/x.txt; echo y > web/y.txt"};
  make_two_repositories(world);
  CHECK(world.run().each("changes", "repository") == "api web");
  CHECK_THAT(world.ok({"task", "diff", "T-1"}).out, Has("b/api/x.txt") && Has("b/web/y.txt"));
  world.sh("echo mine > web/y.txt");
  CHECK(world.accept()["phase"] == "waiting_checkout");
  CHECK(!fs::exists(world.repository() / "api" / "x.txt"));
  world.sh("rm web/y.txt");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat api/x.txt web/y.txt") == "x\ny");
}

TEST_CASE("work in a repository that the task does not list is kept, and not merged") {
  const World world{"cp web/README.md api/x.txt; echo y > web/y.txt"};
  make_two_repositories(world);
  const Answer task = world.run("Work", {"--repos", "api"});
  world.accept();
  CHECK(world.sh("cat api/x.txt; ls web") == "web\nREADME.md");
  CHECK(world.sh("git -C web show " + task["kept/0/ref"] + ":y.txt") == "y");
  world.ok({"drudger", "nuke", "1"});
  CHECK(world.sh("ls .drudge/worktrees; git -C api worktree list | wc -l") == "1");
}
