// The borrowed clone: what it gets from the user's repository, and what comes back.
#include "sandbox/enclosed.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

std::string subjects_of_kept(const World& world, const Answer& task) {
  return world.sh("git show -s --format=%s " + task.each("kept", "ref") + " | sed 's/ on .*//' | sort");
}

}  // namespace

TEST_CASE("a clone has the base, the tags and the ignore rules, and no remote or credential") {
  const Enclosed world{
      "touch scrap; git describe --tags; git rev-parse main; git status --short; git config user.name; cat "
      ".git/config >&2"};
  world.sh(
      "git tag v1; echo scrap >> .git/info/exclude; git remote add origin https://me:hidden@example.com/x; "
      R"(git config http.extraHeader hidden; git config user.name 'A "B" \C')");
  world.finish();
  CHECK(world.said() == "v1\n" + world.sh("git rev-parse main") + "\nA \"B\" \\C");
  CHECK_THAT(world.run_file(0, "stderr.log"), Has("email") && !Has("hidden"));
}

TEST_CASE("other branches, stashes and commits off the branch all come back") {
  const Enclosed world{R"(own=$(git branch --show-current)
git switch -qc side; git commit -q --allow-empty -m Side; git switch -q $own
for n in 1 2; do echo $n > README.md; git stash -q; done
git switch -q --detach; echo x > x.txt; git add .; git commit -qm Astray)"};
  const Answer task = world.finish("Work");
  CHECK(task["branch"] == "drudge/T-1-work-rescue");
  CHECK(subjects_of_kept(world, task) == "Astray\nSide\nWIP\nWIP");
  CHECK(world.sh("git stash list").empty());
  world.give_agent("git branch --format='%(refname:short)'; git stash list");
  world.finish("Next");
  CHECK(world.said("T-2") == "drudge/T-2-next\nmain");
}

TEST_CASE("a branch that a person moves during the Session is not overwritten") {
  const Enclosed world{"git commit -q --allow-empty -m Agent; echo started; hold"};
  const std::string branch = world.launch("Work")["branch"];
  world.sh("git branch " + branch + " $(git commit-tree -m Person -p main main^{tree})");
  world.let_go();
  wait_until([&] { return world.show()["status"] == "REVIEW"; });
  CHECK(world.sh(fmt::format("git show -s --format=%s {0} {0}-rescue", branch)) == "Person\nAgent");
}

TEST_CASE("no Session starts on a branch that a person has checked out") {
  const Enclosed world{"date +%N > x.txt"};
  const std::string branch = world.finish()["branch"];
  const std::string head = world.sh("git switch -q " + branch + "; git rev-parse HEAD");
  CHECK_THAT(world.drudge({"task", "resume", "T-1", "--wait"}).out, Has("is checked out"));
  CHECK(world.sh("git status --porcelain; git rev-parse HEAD") == head);
}

TEST_CASE("what is lent survives git gc") {
  const Enclosed world{"echo started; hold; git log --format=%s; git fsck --no-dangling"};
  world.launch();
  world.sh(
      "git checkout -q --orphan new; git commit -qm Other; git branch -M main; git reflog expire "
      "--expire=now --all; git gc -q --prune=now");
  world.let_go();
  wait_until([&] { return world.show()["sessions/0/outcome"] != "working"; });
  CHECK(world.said() == "started\nFirst commit");
  CHECK(world.show()["sessions/0/outcome"] == "finished");
}

TEST_CASE("what a person leaves in an idle clone is kept, and not given to the next task") {
  const Enclosed world{"echo x > $DRUDGE_TASK_ID.txt"};
  world.finish();
  world.sh(std::string{"cd .drudge/worktrees/slot-1; echo mine > mine.txt; "} +
           GENERATE("", "git add .; git commit -qm Mine", "git add .; git stash -q"));
  CHECK(world.sh("git diff --name-only main " + world.finish()["branch"]) == "T-2.txt");
  CHECK(world.sh("git show " + world.show()["kept/0/ref"] + ":mine.txt") == "mine");
}

TEST_CASE("a clone that the agent has broken is put aside whole, and the Drudger goes on") {
  const Enclosed world{std::string{"echo x > x.txt; "} +
                       GENERATE("rm -rf .git", "echo junk > .git/index",
                                "rm -rf .git; ln -s $SCRATCH/repo/.git .git",
                                "rm -rf .git; echo gitdir: $SCRATCH/repo/.git > .git")};
  const std::string state =
      "git for-each-ref refs/heads; cat .git/config .git/HEAD; ls .git/hooks; git status --porcelain";
  const std::string before = world.sh(state);
  const Answer broken = world.run();
  CHECK(broken.state() == "BLOCKED/tool");
  CHECK(read_file(fs::path{broken["kept/0/ref"]} / "x.txt") == "x\n");
  CHECK(world.sh(state) == before);
  world.give_agent("echo y > y.txt");
  world.finish();
}

TEST_CASE("links that an agent leaves lead the host nowhere") {
  const Enclosed world{R"(for place in .git/info .git/hooks .git/objects/info .git/logs "$HOME/.gitconfig"; do
  rm -rf "$place"; ln -s $SCRATCH/precious "$place"
done; echo "$PATH")",
                       "[[repositories]]\nsetup = ['ln -sf $SCRATCH/precious/file $DRUDGE_PATH']"};
  put(world.scratch() / "precious/file", "secret\n");
  world.run();
  world.run();
  CHECK_THAT(world.said("T-2"), Has("/usr/bin") && !Has("secret"));
  CHECK(world.sh("cd ../precious; ls -A; cat file") == "file\nsecret");
}

TEST_CASE("a conflict is resolved inside, and ignored files stay for the next task") {
  const Enclosed world{
      "ls build 2>/dev/null || true; mkdir -p build; touch build/$DRUDGE_TASK_ID; echo $DRUDGE_SESSION_KIND "
      "$DRUDGE_TASK_ID > README.md"};
  world.sh("echo build > .git/info/exclude");
  world.finish();
  world.finish();
  CHECK(world.said("T-2") == "T-1");
  world.accept("T-1");
  world.accept("T-2");
  world.wait_for_state("REVIEW/awaiting_decision", "T-2");
  CHECK(world.accept("T-2").state() == "DONE/merged");
  CHECK(world.sh("cat README.md") == "conflict T-2");
}

TEST_CASE("a stopped agent gets its uncommitted files back on another Drudger") {
  const Enclosed world{"cat draft.txt 2>/dev/null || echo new; echo draft > draft.txt; echo ready; hold"};
  world.launch();
  wait_until([&] { return world.said().ends_with("ready"); });
  world.ok({"stop", "T-1"});
  world.launch("Another");
  CHECK(world.ok({"task", "resume", "T-1"})["sessions/1/slot"] == "2");
  CHECK(world.said("T-1", 1).starts_with("draft"));
}

TEST_CASE("sparse paths, copied files and setup's hooks and PATH work in a clone") {
  const Enclosed world{"ls -A | grep -v git; tool; echo more >> app/file", R"([[repositories]]
sparse = ['app']
copy = ['.env']
setup = ['mkdir -p ~/tools; printf "#!/bin/sh\necho from-tool" > ~/tools/tool; chmod +x ~/tools/tool; echo ~/tools >> $DRUDGE_PATH',
         'cp ~/tools/tool $DRUDGE_HOOKS/pre-commit'])"};
  world.sh(
      "mkdir app huge; echo a > app/file; echo h > huge/file; echo .env > .gitignore; echo A=1 > .env; git "
      "add .; git commit -qm Folders");
  for (const std::string task : {"T-1", "T-2"}) {
    world.finish();
    CHECK_THAT(world.said(task), Has("app") && Has(".env") && Has("from-tool") && !Has("huge"));
    CHECK_THAT(world.run_file(0, "commit.log", task), Has("from-tool"));
  }
  world.accept();
  CHECK(world.sh("git show --format= --name-only; cat huge/file") == "app/file\nh");
}

TEST_CASE("a project of several repositories has a clone of each") {
  const Enclosed world{"echo x > api/x.txt; git -C web commit -q --allow-empty -m Web; echo y > web/y.txt"};
  world.sh(
      "rm -rf .git README.md drudge.toml; for name in api web; do git init -q $name; git -C $name commit -q "
      "--allow-empty -m First; done");
  world.ok({"init", "--verify", "test ! -e $SCRATCH/repo/api/.git/config"});
  world.finish();
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat api/x.txt web/y.txt") == "x\ny");
  world.ok({"drudger", "nuke", "1"});
  CHECK(world.sh("ls .drudge/worktrees").empty());
}

TEST_CASE("a Drudger changes between the host and a sandbox with nothing left over") {
  const Enclosed world{"test -d .git && echo clone || echo worktree; echo x > x.txt"};
  Strings seen;
  for (const char* backend : {"host", "bwrap", "host"}) {
    world.set_settings(fmt::format("sandbox.backend = '{}'", backend));
    const std::string kind = world.said(world.finish()["id"]);
    seen.push_back(kind + world.sh("git worktree list | wc -l"));
  }
  CHECK(join(seen, " ") == "worktree2 clone1 worktree2");
  CHECK_FALSE(fs::exists(world.repository() / ".drudge/parked"));
}

TEST_CASE("files of Git LFS go in and come back") {
  const Enclosed world{"cat old.bin; echo new > new.bin"};
  world.sh("git lfs install; git lfs track '*.bin'; echo old > old.bin; git add .; git commit -qm Large");
  world.finish();
  CHECK(world.said() == "old");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat new.bin; git show main:new.bin | grep -c '^oid'") == "new\n1");
}

TEST_CASE("a commit that only a new tag holds comes back, and a read-only folder does not stay") {
  const Enclosed world{
      R"(git commit -q --allow-empty -m Tagged; git tag -am Note v2; git reset -q --hard HEAD~
mkdir -p cache/deep; touch cache/deep/file; chmod -R a-w cache; exit 1)"};
  world.sh("git tag v1 $(git commit-tree -m Old HEAD^{tree})");
  const Answer task = world.run();
  CHECK(task.state() == "BLOCKED/failed");
  CHECK_THAT(subjects_of_kept(world, task), Has("Tagged") && !Has("Old"));
  CHECK(world.sh("git tag") == "v1");
  CHECK_FALSE(fs::exists(world.workspace() / "cache"));
}

TEST_CASE("a submodule's hooks and settings do not outlast the Session") {
  const Enclosed world{R"(own=$(git -C lib rev-parse --absolute-git-dir); cat lib/name
git -C lib config alias.planted || echo no setting; ls "$own/hooks/planted" 2>/dev/null || echo no hook
git -C lib config alias.planted '!true'; mkdir -p "$own/hooks"; touch "$own/hooks/planted" x.txt)"};
  world.sh(R"(git init -q ../lib; echo one > ../lib/name; git -C ../lib add .; git -C ../lib commit -qm One
git -c protocol.file.allow=always submodule -q add "$SCRATCH/lib" lib; git commit -qm "Add lib")");
  world.finish();
  world.sh("echo two > lib/name; git -C lib commit -qam Two; git commit -qam 'Move lib'");
  world.finish();
  CHECK(world.said("T-2") == "two\nno setting\nno hook");
}
