// What merges on a forge, and what people do there meanwhile.
#include "forge/hosted.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("a head that moves after green is not merged, and is the person's until they hand it back") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind};
  const Seen pull = world.open_pull();
  world.pass(pull);
  world.sync_until("REVIEW/awaiting_decision");
  const std::string theirs = world.as_maintainer(
      pull.branch, "touch more; git add more; git commit -qm More; git push -q; git rev-parse HEAD");
  world.accept();
  world.sync_until("IN_PROGRESS/taken");
  CHECK(world.pull().state == "open");
  CHECK(world.sh("git rev-parse " + pull.branch) == theirs);
  world.ok({"task", "handback", "T-1"});
  world.sync_until("REVIEW/ci_running");
  world.forge.check(theirs, "ci", "passed");
  world.sync_until("REVIEW/awaiting_decision");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.as_maintainer("main", "ls more T-1.txt") == "T-1.txt\nmore");
}

TEST_CASE("a missing approval is waited for outside the line, and the settle time after it") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind, adds_a_line, "merge.policy = 'auto'\nforge.settle = '1h'"};
  world.forge.protect_main({.required_checks = {"ci"}, .approvals = 1});
  const Seen pull = world.open_pull();
  world.pass(pull);
  CHECK_THAT(world.sync_until("ACCEPTED/waiting_forge")["reason"], Has("approv"));
  CHECK(world.ok({"work"})["ended"] == "idle");
  world.forge.approve("reviewer", pull.number);
  world.sync_until_true([&] { return contains(world.show()["reason"], "forge.settle"); });
  CHECK(world.pull().state == "open");
  world.change_settings("merge.policy = 'auto'\nforge.settle = '1s'");
  world.sync_until("DONE/merged");
}

TEST_CASE("a merge or a close by a person is noticed") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind};
  world.open_labelled();
  world.sync();
  const Seen first = world.open_pull();
  const Seen second = world.open_pull("T-2");
  world.add("Dependant", {"--depends-on", "T-1"});
  world.forge.merge("maintainer", first.number);
  world.forge.close_pull("maintainer", second.number);
  const Answer merged = world.sync_until("DONE/merged");
  CHECK(merged["decisions/0/actor"] == "maintainer");
  CHECK(merged["changes/0/merged"] == world.as_maintainer("main", "git rev-parse HEAD"));
  CHECK(world.issue().state == "closed");
  CHECK(world.issue().labels.empty());
  world.sync_until("CANCELLED/aborted", "T-2");
  CHECK(world.sh("git ls-tree --name-only " + world.open_pull("T-3").head + " | grep T-") ==
        "T-1.txt\nT-3.txt");
  CHECK(world.ok({"replay", "--all"})["divergences"] == "[]");
}

TEST_CASE(
    "the front of the line is brought up to its base, verified and checked there, and keeps its decision") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind, adds_a_line, "[[repositories]]\nverify = ['true']"};
  const Seen pull = world.open_pull();
  world.pass(pull);
  world.sync_until("REVIEW/awaiting_decision");
  world.as_maintainer("main", "touch other; git add other; git commit -qm Other; git push -q");
  const pid_t accept = world.start({"task", "decide", "T-1", "accept"});
  wait_until([&] { return world.pull().head != pull.head; });
  world.sync();
  CHECK(world.pull().state == "open");
  const Seen updated = world.pull();
  world.pass(updated);
  CHECK(wait_for(accept) == 0);
  const Answer task = world.show();
  CHECK(task.state() == "DONE/merged");
  CHECK(task["sessions/2/checked/."] == updated.head);
  CHECK(task.each("decisions", "actor") == "tester");
  CHECK(world.as_maintainer("main", "git rev-parse HEAD^{tree}") ==
        world.sh("git rev-parse " + updated.head + "^{tree}"));
}

TEST_CASE("tasks that edit one line all merge under the standing decision") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{
      kind,
      R"(if [ $DRUDGE_SESSION_KIND = conflict ]; then grep ^T- line | sort -u -o line; else hold go; echo $DRUDGE_TASK_ID > line; fi)",
      "forge.checks_grace = '0s'\n" + merges_itself};
  for (int i = 0; i < 3; ++i) enqueue(world);
  const pid_t work = world.start({"work"});
  wait_until([&] { return world.sql("SELECT count(*) FROM sessions") == "3"; });
  world.release("go");
  world.sync_until_true([&] { return !is_running(work); });
  CHECK(wait_for(work) == 0);
  CHECK(world.ok({"task", "list"}).each("tasks", "phase") == "merged merged merged");
  CHECK(world.as_maintainer("main", "cat line") == "T-1\nT-2\nT-3");
}

TEST_CASE(
    "the janitor resolves a conflict, and updates what the forge wants up to date, before any decision") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind, "echo $DRUDGE_SESSION_KIND > README.md"};
  const Seen first = world.open_pull();
  world.as_maintainer("main", "echo theirs > README.md; git commit -qam Theirs; git push -q");
  world.sync_until_true([&] { return world.pull().head != first.head; });
  const Seen resolved = world.pull_at_head();
  CHECK(world.show().each("sessions", "kind") == "implement conflict");

  world.as_maintainer("main", "touch other; git add other; git commit -qm Other; git push -q");
  world.forge.protect_main({.up_to_date = true});
  world.sync_until_true([&] { return world.pull().head != resolved.head; });
  CHECK(world.sh("git ls-tree --name-only " + world.pull().head + " other") == "other");
  CHECK(world.show().each("sessions", "kind") == "implement conflict");
}

TEST_CASE("a stacked list merges in order on a forge") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind, R"(sed -i "s/$/ $DRUDGE_TASK_ID/" README.md)",
                     "forge.checks_grace = '0s'\nmerge.stack = true"};
  enqueue(world);
  enqueue(world, "Second", {"--depends-on", "T-1"});
  CHECK(world.ok({"work"}).each("needs_you", "phase") == "awaiting_decision awaiting_decision");
  CHECK(world.ok({"task", "decide", "T-2", "T-1", "accept"}).each("tasks", "phase") == "merged merged");
  CHECK(world.as_maintainer("main", "cat README.md") == "hello T-1 T-2");
}

TEST_CASE("a task in two repositories merges in neither until both are green") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  Hosted world{kind, "touch api/work web/work"};
  const TestForge second{kind};
  world.sh(fmt::format(
      "mkdir ../here; cd ../here; mkdir ../both; mv ../repo ../both/api; git clone -q ../both/api "
      "../both/web; cd ../both/web; git remote set-url origin {}; git push -q {} main",
      second.git_url(), second.git_url_for("maintainer")));
  world.cwd = world.scratch() / "both";
  world.env["SECOND_PASS"] = second.token();
  const fs::path config = world.home() / "config.toml";
  if (second.url() != world.forge.url())
    write_file(config, replace_all(read_file(config), "'HOOK'}]",
                                   fmt::format("'HOOK'}}, {{url = '{}', token_env = 'SECOND_PASS'}}]",
                                               second.url())));
  write_file(world.cwd / "drudge.toml",
             fmt::format("forge = {{kind = '{}', poll = '300ms'}}\nmerge.policy = 'auto'\nrepositories = "
                         "[{{path = 'api'}}, {{path = 'web'}}]",
                         kind));
  world.pass(world.open_pull());
  world.sync_until_true([&] { return second.pulls().size() == 1; });
  world.sync();
  CHECK(world.show().state() == "REVIEW/ci_running");
  second.check(second.pulls().at(0).head, "ci", "passed");
  world.sync_until("DONE/merged");
  CHECK((world.pull().state == "merged" && second.pulls().at(0).state == "merged"));
}

TEST_CASE("in a merge queue the task and its branch stay until the forge says merged", "[once]") {
  const bool merges = GENERATE(true, false);
  const Hosted world{"github", adds_a_line, "merge.policy = 'auto'"};
  world.forge.protect_main({.merge_queue = true});
  const Seen pull = world.open_pull();
  world.pass(pull);
  world.sync_until_true([&] { return contains(world.show()["reason"], "merge queue"); });
  world.ok({"reconcile"});
  world.sync();
  CHECK(world.show().state() == "ACCEPTED/merging");
  CHECK(world.as_maintainer(pull.branch, "git rev-parse HEAD") == pull.head);
  world.forge.finish_queue(pull.number, merges);
  world.sync_until(merges ? "DONE/merged" : "BLOCKED/tool");
}

TEST_CASE("a tracked pull request gets a fix on its own branch, which stays after the merge") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind, adds_a_line, "merge.policy = 'auto'"};
  const auto open = [&](const std::string& branch) {
    world.as_maintainer(
        "main",
        fmt::format("touch {0}; git add {0}; git commit -qm Mine; git push -q origin HEAD:{0}", branch));
    return world.forge.open_pull("maintainer", branch, "Mine");
  };
  open("one");
  const int second = open("two");
  const Seen pull = world.pull();
  CHECK(world.ok({"pr", "track", pull.url, "--auto-merge"})["id"] == "T-1");
  CHECK(world.ok({"pr", "track", pull.url})["id"] == "T-1");
  world.ok({"pr", "track", std::to_string(second)});
  CHECK(world.ok({"pr", "list"}).each("pull_requests", "branch") == "one two");
  CHECK(world.drudge({"pr", "track", "https://elsewhere.invalid/a/b/pull/1"})["kind"] == "ValidationError");
  CHECK(world.drudge({"pr", "track", "999"})["kind"] == "NotFound");

  world.pass(world.pull(1));
  world.sync_until("REVIEW/awaiting_decision", "T-2");
  CHECK(world.ok({"pr", "untrack", std::to_string(second)}).state() == "CANCELLED/aborted");
  world.ok({"pause"});
  world.forge.check(pull.head, "ci", "failed");
  world.sync_until_true([&] { return world.show()["phase"] == "paused"; });
  CHECK(world.pull().head == pull.head);
  world.ok({"task", "run", "T-1"});
  world.sync_until_true([&] { return world.pull().head != pull.head; });
  world.pass(world.pull_at_head());
  world.sync_until("DONE/merged");
  CHECK(world.as_maintainer("one", "git rev-parse HEAD~1") == pull.head);
  CHECK(world.pull(1).state == "open");
}

TEST_CASE("a label that is removed just before the checks pass stops the merge") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind, adds_a_line, "merge.policy = 'auto'"};
  const int issue = world.open_labelled();
  world.sync();
  const Seen pull = world.open_pull();
  world.forge.unlabel("maintainer", issue, "drudge:queue");
  world.pass(pull);
  CHECK_THAT(world.sync_until("BLOCKED/stopped")["reason"], Has("was removed"));
  CHECK(world.pull().state == "open");
}

TEST_CASE("a pull request that someone retargets, or makes a draft, is not merged", "[gitea]") {
  const Hosted world{"gitea", adds_a_line, "merge.policy = 'auto'"};
  world.as_maintainer("main", "git push -q origin HEAD:refs/heads/release");
  const Seen pull = world.open_pull();
  const auto edit = [&](std::string_view fields) {
    world.forge.special("api",
                        fmt::format(R"(["maintainer", "PATCH", "pulls/{}", {}])", pull.number, fields));
  };
  edit(R"({"base": "release"})");
  world.pass(pull);
  CHECK_THAT(world.sync_until("ACCEPTED/waiting_forge")["reason"], Has("now aims at release"));
  edit(R"({"base": "main", "title": "WIP: hold"})");
  world.sync_until_true([&] { return contains(world.show()["reason"], "a draft"); });
  edit(R"({"title": "Go on"})");
  world.sync_until("DONE/merged");
}

TEST_CASE("a task that is cancelled or stopped leaves the merge queue, or says that it was too late",
          "[once]") {
  const auto [kind, how] = GENERATE(
      table<std::string, std::string>({{"github", "abort"}, {"gitlab", "stop"}, {"github", "late"}}));
  CAPTURE(kind, how);
  const Hosted world{kind, adds_a_line, "merge.policy = 'auto'"};
  world.forge.protect_main({.merge_queue = true});
  const Seen pull = world.open_pull();
  world.pass(pull);
  world.sync_until_true([&] { return contains(world.show()["reason"], "merge queue"); });
  if (how == "late") {
    world.forge.fail_with(503);
    world.forge.finish_queue(pull.number, true);
  }
  world.ok(how == "stop" ? Strings{"stop", "T-1"} : Strings{"task", "abort", "T-1"});
  world.forge.fail_with(0);
  world.sync();
  if (how == "late") {
    CHECK_THAT(world.show()["reason"], Has("too late"));
  } else {
    CHECK(world.pull().state == "open");
    CHECK_THROWS_WITH(world.forge.finish_queue(pull.number, true), Has("not in the merge queue"));
  }
}

TEST_CASE("a drain waits for the checks and the merge", "[once]") {
  const Hosted world{"github", adds_a_line, "merge.policy = 'auto'"};
  const Seen pull = world.open_pull();
  CHECK(world.ok({"drain"})["under_way"] == R"(["T-1"])");
  const pid_t drain = world.start({"drain", "--wait"});
  world.pass(pull);
  CHECK(wait_for(drain) == 0);
  CHECK(world.show().state() == "DONE/merged");
}

TEST_CASE("a draft gets its grace for checks anew once it is marked ready", "[once]") {
  const Hosted world{"github", adds_a_line, "forge.draft = true\nforge.checks_grace = '0s'"};
  world.open_pull();
  world.sync_until("REVIEW/awaiting_decision");
  world.change_settings("forge.draft = true");
  world.sql("UPDATE pulls SET pushed_at = 0");
  world.start({"task", "decide", "T-1", "accept"});
  world.sync_until_true([&] { return contains(world.show()["reason"], "waiting for the checks"); });
  CHECK_FALSE(world.pull().draft);
  world.pass(world.pull());
  world.sync_until("DONE/merged");
}

TEST_CASE("files of Git LFS are pushed with the branch", "[gitea]") {
  const Hosted world{"gitea", "echo large > new.bin"};
  world.sh(fmt::format(
      "git lfs install; git lfs track '*.bin'; git add .; git commit -qm Large; git push -q {} main",
      world.forge.git_url_for("maintainer")));
  const Seen pull = world.open_pull();
  CHECK(world.as_maintainer(pull.branch, "git show HEAD:new.bin | grep -c ^oid; cat new.bin") == "1\nlarge");
}

TEST_CASE("the chosen candidate's pull request waits for its ADR, and its merge runs the hook", "[once]") {
  const Hosted world{forge_kinds().front(),
                     R"(if [ "$DRUDGE_SESSION_KIND" = audit ]; then
                          echo '{"summary": "Fine", "recommendation": "approve", "findings": []}'; exit
                        fi
                        echo working; mkdir -p docs/adr; echo '# Use lines' > docs/adr/1.md)",
                     R"(merge.policy = 'auto'
                        adr.gate = true
                        hooks.note = {on = ['merge'], run = 'echo "$DRUDGE_COMMIT" >> "$SCRATCH/noted"'})"};
  world.ok({"task", "run", world.add("Choose"), "--candidates", "command,command"});
  world.pass(world.pull_at_head());
  CHECK_THAT(world.sync_until("REVIEW/awaiting_decision")["reason"], Has("adr approve 1"));
  CHECK(world.forge.pulls().size() == 1);
  world.ok({"adr", "approve", "1"});
  const Answer task = world.sync_until("DONE/merged");
  CHECK(world.wait_for_file("noted") == task["changes/0/merged"]);
}
