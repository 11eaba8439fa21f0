// What the scheduler starts, in which order, and when it holds back.
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("work starts tasks by priority, place and dependency, and sums up") {
  const World world{notes_its_start + prints(R"({"type":"usage","input_tokens":10,"cost_usd":0.25})"),
                    merges_itself + "[limits]\ndrudgers = 1"};
  enqueue(world, "Plain");
  enqueue(world, "Urgent, but it depends", {"--priority", "1", "--depends-on", "T-1"});
  enqueue(world, "Urgent", {"--priority", "1"});
  enqueue(world, "Later");
  enqueue(world, "Moved up");
  world.ok({"task", "move", "T-5", "--before", "T-4"});
  world.add("Not queued");
  enqueue(world, "An outside worker's", {"--owner", "sam"});
  CHECK_THAT(world.show()["reason"], Has("no scheduler is running"));

  const Answer summary = world.ok({"work"});
  CHECK(started(world) == "T-3 T-1 T-2 T-5 T-4");
  CHECK(summary["ended"] == "idle");
  CHECK(summary["done"] == R"(["T-3","T-1","T-2","T-5","T-4"])");
  CHECK(summary["cost_usd"] == "1.25");
  CHECK(summary["tasks_by_status"] == R"({"DONE":5,"INBOX":1,"READY":1})");
  CHECK_THAT(summary["waiting/0/reason"], Has("outside worker"));
  CHECK(raised(world) == "queue_empty");
  CHECK_THAT(world.ok({"work", "--text"}).out, Has("Still queued"));
  CHECK(raised(world) == "queue_empty");
}

TEST_CASE("a task that waits says for what: a Drudger, a scope or a dependency") {
  const World world{notes_its_start + "hold go", merges_itself + "[limits]\ndrudgers = 2"};
  enqueue(world, "First", {"--scope", "api"});
  enqueue(world, "Same scope", {"--scope", "api/v2"});
  enqueue(world, "Dependant", {"--depends-on", "T-1"});
  enqueue(world, "Second");
  enqueue(world, "Third");
  start_daemon(world);
  wait_for_starts(world, 2);
  CHECK(world.ok({"task", "list"}).each("tasks", "phase") ==
        "working waiting_scope waiting_dependency working queued");
  CHECK_THAT(world.show("T-2")["reason"], Has("T-1 holds the scope api"));
  CHECK(world.show("T-5")["reason"] == "every Drudger is busy");
  world.release("go");
  for (const char* task : {"T-2", "T-3", "T-5"}) world.wait_for_state("DONE/merged", task);
}

TEST_CASE("projects share the machine's Drudgers evenly, however early one has queued") {
  World world{notes_its_start + R"(hold "go-$DRUDGE_TASK_ID")"};
  world.add_machine_settings("ceilings.drudgers = 2");
  for (int i = 0; i < 3; ++i) enqueue(world);
  world.sh("git clone -q . ../other");
  world.cwd = world.scratch() / "other";
  for (int i = 0; i < 3; ++i) enqueue(world);
  start_daemon(world);
  wait_for_starts(world, 2);
  CHECK(world.ok({"status"}).each("in_progress", "id") == "T-1 T-4");
  world.release("go-T-4");
  wait_for_starts(world, 3);
  CHECK(world.ok({"status"}).each("in_progress", "id") == "T-1 T-5");
}

TEST_CASE("work --project leaves the other projects' queues alone") {
  World world{notes_its_start};
  enqueue(world);
  world.sh("git clone -q . ../other");
  world.cwd = world.scratch() / "other";
  enqueue(world);
  CHECK(world.ok({"work", "--project", "repo"}).each("needs_you", "id") == "T-1");
  CHECK(started(world) == "T-1");
}

TEST_CASE("a serial project starts a task only when the one before is merged") {
  const World world{notes_its_start, "scheduler.serial = true"};
  enqueue(world);
  enqueue(world);
  CHECK_THAT(world.ok({"work"})["waiting/0/reason"], Has("scheduler.serial is on, and T-1"));
  CHECK(started(world) == "T-1");
  world.accept();
  world.ok({"work"});
  CHECK(world.sh("git ls-tree --name-only " + world.show("T-2")["branch"] + " | grep T-") ==
        "T-1.txt\nT-2.txt");
}

TEST_CASE("a pause holds the queue and the next agent, but not a person's run") {
  const World world{notes_its_start + "hold go; test $DRUDGE_SESSION_KIND = implement || touch good",
                    "[[repositories]]\nverify = ['test -f good']"};
  start_daemon(world);
  enqueue(world);
  wait_for_starts(world, 1);
  CHECK(world.ok({"pause"})["under_way"] == R"(["T-1"])");
  enqueue(world);
  world.release("go");
  CHECK(world.wait_for_state("READY/paused").each("sessions", "kind") == "implement check");
  CHECK(world.run().state() == "REVIEW/awaiting_decision");
  CHECK(world.show("T-2").state() == "READY/paused");
  CHECK(started(world) == "T-1 T-3 T-3");
  world.ok({"unpause"});
  CHECK(world.wait_for_state("REVIEW/awaiting_decision").each("sessions", "kind") ==
        "implement check fix check");
  world.wait_for_state("REVIEW/awaiting_decision", "T-2");
  CHECK_THAT(raised(world), Has("automation_paused review_ready"));
}

TEST_CASE("a drain takes what is under way to its end, and work then returns") {
  const World world{
      notes_its_start + "hold go; test $DRUDGE_SESSION_KIND = implement || touch good",
      "limits.drudgers = 1\nmerge.policy = 'auto'\n[[repositories]]\nverify = ['test -f good']"};
  enqueue(world);
  enqueue(world);
  const pid_t work = world.start({"work"});
  wait_for_starts(world, 1);
  CHECK(world.ok({"drain"})["draining"] == "true");
  world.release("go");
  CHECK(world.ok({"drain", "--wait"})["under_way"] == "[]");
  CHECK(wait_for(work) == 0);
  CHECK(world.ok({"task", "list"}).each("tasks", "phase") == "merged paused");
}

TEST_CASE("after work --until, what has begun is finished and nothing else starts") {
  const World world{notes_its_start + "echo started; hold go", "limits.drudgers = 1"};
  world.launch();
  enqueue(world);
  CHECK_THAT(world.drudge({"work", "--until", "teatime"})["hint"], Has("07:30"));
  CHECK_THAT(world.drudge({"work", "--until", "2001-01-01 07:30"})["error"], Has("has passed"));
  const Instant until = std::chrono::ceil<std::chrono::seconds>(now()) + 3s;
  const pid_t work = world.start({"work", "--until", iso(until).substr(0, 19) + "Z"});
  wait_until([&] { return now() > until; });
  world.release("go");
  CHECK(wait_for(work) == 0);
  CHECK_THAT(read_file(world.scratch() / "background.out"), Has(R"("ended": "until")"));
  CHECK(world.ok({"task", "list"}).each("tasks", "status") == "REVIEW READY");
}

TEST_CASE("work keeps the machine awake for exactly as long as it runs") {
  const World world{R"(hold awake; cp "$SCRATCH/awake" .)"};
  world.sh(
      R"(printf '#!/bin/sh\necho "$1" > "$SCRATCH/awake"; shift 3; "$@"; echo > "$SCRATCH/asleep"\n' > ../bin/systemd-inhibit; chmod +x ../bin/systemd-inhibit)");
  enqueue(world);
  CHECK(world.ok({"work"})["kept_awake"] == "true");
  CHECK(world.wait_for_file("awake") == "--what=sleep:idle");
  CHECK(world.wait_for_file("asleep").empty());
}

TEST_CASE("a task that cannot start is blocked once, and the queue goes on") {
  const World world{notes_its_start, "[[repositories]]\nsetup = ['test $DRUDGE_TASK_ID != T-2']"};
  world.sh("git branch gone");
  enqueue(world, "No base", {"--base", "gone"});
  world.sh("git branch -qD gone");
  enqueue(world, "Setup fails");
  enqueue(world);
  world.ok({"work"});
  CHECK(world.ok({"task", "list"}).each("tasks", "phase") == "tool tool awaiting_decision");
  CHECK_THAT(world.show()["reason"], Has("the base gone is not a local branch"));
  CHECK(world.show("T-2").each("sessions", "outcome") == "never_got_going");
  CHECK(world.sql("SELECT group_concat(event) FROM notifications WHERE task_id = 'T-1'") ==
        "needs_human,job_failed");
}

TEST_CASE("the daemon merges once the user's files are out of the way, and says so only once") {
  const World world{notes_its_start, merges_itself};
  world.sh("echo mine > T-1.txt");
  start_daemon(world);
  enqueue(world);
  world.wait_for_state("ACCEPTED/waiting_checkout");
  world.sh("rm T-1.txt");
  world.wait_for_state("DONE/merged");
  CHECK(world.sql("SELECT count(*) FROM notifications WHERE event = 'needs_human'") == "1");
}

TEST_CASE("the daemon ends a lease on time, and tells of an agent that has gone quiet") {
  const World world{"echo hello; hold never", "limits.quiet = '100ms'"};
  start_daemon(world);
  world.ok({"session", "start", world.add("Outside"), "--owner", "sam", "--lease", "1"});
  wait_until([&] { return world.sql("SELECT phase FROM tasks") == "lease_expired"; });
  enqueue(world);
  wait_until([&] {
    return contains(world.sql("SELECT text FROM notifications WHERE task_id = 'T-2'"), "has written nothing");
  });
}

TEST_CASE("two ledgers never share a workspace") {
  const World world{notes_its_start + "hold go"};
  world.launch();
  const Strings other{"--db", "../other.sqlite"};
  CHECK_THAT(world.run("Other", other)["error"], Has("in use by another ledger"));
  world.release("go");
  world.wait_for_state("REVIEW/awaiting_decision");
  CHECK(world.run("Other", other).state() == "REVIEW/awaiting_decision");
}
