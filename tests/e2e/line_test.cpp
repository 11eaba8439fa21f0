// The merge line under load: conflicts, warnings of them, and stacked work.
#include <csignal>

#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// Each Task adds its id to the one line of README.md.
const std::string extends_the_line = R"(sed -i "s/$/ $DRUDGE_TASK_ID/" README.md)";

void add_three_in_order(const World& world) {
  REQUIRE(
      world.drudge({"task", "add", "--from", "-", "--in-order", "--queue"}, "- One\n- Two\n- Three\n").ok());
}

}  // namespace

TEST_CASE("task list warns of two branches that will conflict, until one is gone") {
  const World world{R"(if [ $DRUDGE_TASK_ID = T-3 ]; then touch other; else )" + extends_the_line + "; fi"};
  for (int i = 0; i < 3; ++i) enqueue(world);
  world.ok({"work"});
  const Answer list = world.ok({"task", "list"});
  CHECK(list.each("conflicts", "files") == R"(["README.md"])");
  CHECK_THAT(list["conflicts/0/tasks"], Has("T-1") && Has("T-2"));
  CHECK_THAT(world.ok({"task", "list", "--text"}).out, Has("will conflict in README.md"));
  world.ok({"task", "abort", "T-2"});
  CHECK(world.ok({"task", "list"})["warnings"] == "[]");
}

TEST_CASE(
    "a conflict session that was interrupted waits for its turn again, and keeps what it had resolved") {
  const World world{R"sh(
    if [ $DRUDGE_SESSION_KIND = implement ]; then echo $DRUDGE_TASK_ID > line; hold go; exit; fi
    echo $DRUDGE_TASK_ID >> "$SCRATCH/started"
    if mkdir "$SCRATCH/once"; then echo kept > extra; echo > "$SCRATCH/resolving"; hold never; fi
    hold finish
    grep ^T- line | sort -u -o line)sh",
                    merges_itself};
  for (int i = 0; i < 3; ++i) enqueue(world);
  start_daemon(world);
  wait_until([&] { return world.sql("SELECT count(*) FROM sessions") == "3"; });
  world.release("go");
  world.wait_for_file("resolving");
  wait_until([&] { return world.sql("SELECT count(*) FROM tasks WHERE phase = 'merging'") == "1"; });
  const std::string first = started(world);
  kill(std::stoi(world.sql("SELECT supervisor_pid FROM sessions WHERE outcome = 'working'")), SIGKILL);
  wait_for_starts(world, 2);
  wait_until([&] { return contains(world.show(first)["reason"], "is ahead in the merge line"); });
  CHECK(world.sql("SELECT count(*) FROM sessions WHERE outcome = 'working'") == "1");
  world.release("finish");
  wait_until([&] { return world.sql("SELECT count(*) FROM tasks WHERE status = 'DONE'") == "3"; });
  CHECK(world.sh("cat line extra") == "T-1\nT-2\nT-3\nkept");
}

TEST_CASE("without stacking, queueing says which tasks will wait for a decision") {
  const World world{extends_the_line};
  world.add("One");
  world.add("Two", {"--depends-on", "T-1"});
  CHECK_THAT(world.ok({"task", "queue", "T-1", "T-2", "--text"}).out,
             Has("T-2 will wait for your decision") && Has("merge.stack"));
  CHECK(world.ok({"task", "add", "Three", "--queue", "--depends-on", "T-2"})["waiting_for_decision"] ==
        R"(["T-3"])");
  CHECK(world.ok({"work"}).each("waiting", "phase") == "waiting_dependency waiting_dependency");
  world.set_settings("merge.stack = true");
  CHECK(world.ok({"task", "add", "Four", "--queue", "--depends-on", "T-3"})["waiting_for_decision"] == "[]");
  CHECK(world.ok({"task", "list"}).each("tasks", "phase") ==
        "awaiting_decision queued waiting_dependency waiting_dependency");
}

TEST_CASE("a stacked list is done overnight and accepted in the morning, by any method") {
  const std::string method = GENERATE("squash", "merge", "rebase");
  const bool base_moves = GENERATE(false, true);
  CAPTURE(method, base_moves);
  const World world{extends_the_line,
                    "merge = {stack = true, method = '" + method + "'}\n[[repositories]]\nverify = ['true']"};
  add_three_in_order(world);
  CHECK(world.ok({"work"}).each("needs_you", "phase") ==
        "awaiting_decision awaiting_decision awaiting_decision");
  CHECK(world.sh("cat README.md") == "hello");
  CHECK_THAT(world.ok({"task", "diff", "T-3"}).out, Has("-hello T-1 T-2\n+hello T-1 T-2 T-3\n"));
  CHECK(world.ok({"task", "list"})["conflicts"] == "[]");
  if (base_moves) world.sh("touch mine; git add mine; git commit -qm Mine");

  CHECK(world.ok({"task", "decide", "T-3", "T-1", "T-2", "accept"}).each("tasks", "phase") ==
        "merged merged merged");
  CHECK(world.sh("cat README.md") == "hello T-1 T-2 T-3");
  CHECK(world.sh("git log --reverse --no-merges --format=%s | grep chore") ==
        "chore: One\nchore: Two\nchore: Three");
  CHECK(world.sql("SELECT count(*) FROM sessions WHERE kind != 'check'") == "3");
  CHECK(world.ok({"replay", "--all"})["consistent"] == "true");
}

TEST_CASE("stacked work never merges before its blocker, and is blocked if that is cancelled") {
  const World world{extends_the_line, "merge.stack = true"};
  add_three_in_order(world);
  world.ok({"work"});
  CHECK(world.accept("T-2").state() == "ACCEPTED/waiting_blocker");
  CHECK(world.sh("cat README.md") == "hello");
  world.ok({"task", "abort", "T-1"});
  CHECK(world.show("T-2").state() == "BLOCKED/dependency");
  CHECK(world.accept("T-3").state() == "ACCEPTED/waiting_blocker");
  CHECK(world.sh("cat README.md") == "hello");
}

TEST_CASE("when its blocker is changed after review, stacked work meets only the new part") {
  const World world{R"sh(case $DRUDGE_SESSION_KIND in
      implement) echo $DRUDGE_TASK_ID > line; echo $DRUDGE_TASK_ID > other;;
      feedback) echo better > line;;
      conflict) git diff --name-only --diff-filter=U > "$SCRATCH/conflicts"; echo both > line;;
    esac)sh",
                    "merge.stack = true"};
  enqueue(world);
  enqueue(world, "Two", {"--depends-on", "T-1"});
  world.ok({"work"});
  world.ok({"task", "resume", "T-1", "--message", "Do better", "--wait"});
  world.accept();
  CHECK(world.accept("T-2").state() == "REVIEW/awaiting_decision");
  CHECK(world.wait_for_file("conflicts") == "line");
  CHECK(world.accept("T-2").state() == "DONE/merged");
  CHECK(world.sh("cat line other") == "both\nT-2");
}

TEST_CASE("nothing more is stacked on work whose blocker was cancelled while it ran") {
  const World world{notes_its_start + "test $DRUDGE_TASK_ID = T-1 || hold go", "merge.stack = true"};
  add_three_in_order(world);
  const pid_t work = world.start({"work"});
  wait_for_starts(world, 2);
  world.ok({"task", "abort", "T-1"});
  world.release("go");
  CHECK(wait_for(work) == 0);
  CHECK(world.ok({"task", "list"}).each("tasks", "phase") == "aborted dependency waiting_dependency");
  CHECK_THAT(world.drudge({"task", "decide", "T-2", "retry"})["hint"], Has("--unblock T-1"));
}
