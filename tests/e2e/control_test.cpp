// Stopping and taking over, and what survives the death of any process.
#include <csignal>

#include "support/world.hpp"
#include "util/linux.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// It starts a child that leaves its session, drops its environment and ignores SIGTERM.
const std::string stubborn_agent =
    R"(echo '{"type":"session","id":"talk"}'; echo changed > README.md; echo new > new.txt
  echo $PPID > "$SCRATCH/inner"
  (setsid env -i sh -c "trap '' TERM; echo \$\$ > $SCRATCH/child; exec sleep 600" &)
  echo $$ > "$SCRATCH/agent"; hold never)";

pid_t pid_in(const World& world, const std::string& name) { return std::stoi(world.wait_for_file(name)); }

pid_t supervisor_of(const Answer& task) { return std::stoi(task["sessions/0/supervisor_pid"]); }

void check_work_is_kept(const World& world) {
  const std::string ref = world.show()["kept/0/ref"];
  CHECK(world.sh(fmt::format("git gc -q --prune=now; git show {0}:README.md {0}:new.txt", ref)) ==
        "changed\nnew");
}

}  // namespace

TEST_CASE("abort ends children that hide and ignore SIGTERM, and spares a process of the same name") {
  const World world{stubborn_agent};
  world.sh(
      "mkdir ../other; printf '#!/bin/sh\\nhold never' > ../other/agent; chmod +x ../other/agent; "
      "../other/agent > /dev/null 2>&1 & echo $! > ../bystander");
  world.launch();
  const pid_t child = pid_in(world, "child");
  const Answer task = world.ok({"task", "abort", "T-1"});
  CHECK(task.state() == "CANCELLED/aborted");
  CHECK(task["sessions/0/outcome"] == "stopped");
  CHECK(!is_running(child));
  CHECK(is_running(pid_in(world, "bystander")));
  check_work_is_kept(world);
}

TEST_CASE("when either half of a supervisor is killed, the other ends the whole tree") {
  const World world{stubborn_agent};
  const Answer started = world.launch();
  const pid_t child = pid_in(world, "child");
  const pid_t agent = pid_in(world, "agent");
  kill(GENERATE(true, false) ? supervisor_of(started) : pid_in(world, "inner"), SIGKILL);
  // No drudge command runs meanwhile, so this is the supervisor's own doing.
  wait_until([&] {
    return !is_running(child) && !is_running(agent) && world.sql("SELECT status FROM tasks") == "READY";
  });
  const Answer task = world.show();
  CHECK(task["sessions/0/outcome"] == "interrupted");
  CHECK(task["sessions/0/exit_code"] == "null");
  CHECK(task["attempts"] == "1");
  CHECK(!fs::exists(fs::path{task["sessions/0/run_dir"]} / "exit"));
  check_work_is_kept(world);
}

TEST_CASE("when both halves are killed, the next command ends what they left") {
  const World world{
      "echo started; echo $PPID > \"$SCRATCH/inner\"; setsid hold never & echo $! > \"$SCRATCH/child\"; hold "
      "never"};
  const pid_t outer = supervisor_of(world.launch());
  const pid_t child = pid_in(world, "child");
  // The outer half's death would wake the inner one, whose group it orphans.
  for (const int signal : {SIGSTOP, SIGKILL}) {
    for (const pid_t pid : {pid_in(world, "inner"), outer}) kill(pid, signal);
  }
  wait_until([&] { return !is_running(outer) && !is_running(pid_in(world, "inner")); });
  CHECK(is_running(child));
  CHECK(world.ok({"drudger", "reclaim"})["reclaimed"] == "[1]");
  CHECK(!is_running(child));
}

TEST_CASE(
    "after every process is killed and the Drudger is nuked, a ref that the task names holds the work") {
  const World world{
      R"(echo '{"type":"session","id":"talk"}'; echo changed > README.md; echo new > new.txt; echo > "$SCRATCH/done"; hold never)"};
  world.launch();
  world.wait_for_file("done");
  wait_until([&] { return world.show()["sessions/0/agent_session_id"] == "talk"; });
  world.kill_everything();
  world.ok({"drudger", "nuke", "1"});
  CHECK(!fs::exists(world.workspace()));
  check_work_is_kept(world);
  world.set_agent("test \"$DRUDGE_RESUME\" = talk; test -f new.txt");
  CHECK(world.ok({"task", "run", "T-1", "--wait"}).state() == "REVIEW/awaiting_decision");
}

TEST_CASE("the attempt limit holds across crashes") {
  const World world{"echo started; hold never", "limits.attempts = 2"};
  world.launch();
  world.kill_everything();
  world.ok({"task", "run", "T-1"});
  world.kill_everything();
  CHECK(world.show().state() == "BLOCKED/failed");
}

TEST_CASE("a limit holds while the launcher is dead and the ledger is locked") {
  const World world{"echo started; echo $$ > \"$SCRATCH/agent\"; hold never", "limits.run_time = '4s'"};
  const pid_t launcher = world.start({"run", "Work"});
  const pid_t agent = pid_in(world, "agent");
  kill(launcher, SIGKILL);
  wait_for(launcher);
  {
    const FileLock writers = FileLock::acquire(world.home() / "ledger.sqlite.locks" / "writers");
    wait_until([&] { return !is_running(agent); });
  }
  CHECK(world.wait_for_state("BLOCKED/budget").each("sessions", "outcome") == "stopped");
}

TEST_CASE("an agent inherits no lock or other descriptor") {
  const World world{"sh -c 'ls /proc/$$/fd' > fds.txt"};
  CHECK(world.sh("git show " + world.run()["branch"] + ":fds.txt") == "0\n1\n2");
}

TEST_CASE("a stray process of an earlier session is ended before its Drudger is used again") {
  const World world;
  const std::string session = world.run()["sessions/0/id"];
  world.sh(
      fmt::format("DRUDGE_SESSION_ID={} setsid hold never > /dev/null 2>&1 & echo $! > ../stray", session));
  const pid_t stray = pid_in(world, "stray");
  wait_until([&] { return !processes_with_variable("DRUDGE_SESSION_ID", session).empty(); });
  CHECK_THAT(world.ok({"run", "Next", "--dry-run"})["warnings"], Has("still running"));
  world.run("Next");
  CHECK(!is_running(stray));
}

TEST_CASE("of several commands that race to run one task, one starts an agent") {
  const World world{"echo started; hold never"};
  world.add("Work");
  std::vector<pid_t> racers(8);
  for (pid_t& racer : racers) racer = world.start({"task", "run", "T-1"});
  CHECK(std::ranges::count(racers, 0, wait_for) == 1);
  CHECK(world.show().each("sessions", "outcome") == "working");
}

TEST_CASE("stop --all ends every agent and pauses, even with broken settings") {
  const World world{"echo started; hold never"};
  world.launch("One");
  world.launch("Two");
  world.add("Three", {"--queue"});
  world.set_settings("broken");
  CHECK(world.ok({"stop", "--all"})["stopped"] == R"(["T-1","T-2"])");
  world.set_settings("");
  CHECK(world.ok({"task", "list"}).each("tasks", "phase") == "stopped stopped paused");
  CHECK(world.ok({"task", "run", "T-3"})["status"] == "IN_PROGRESS");
}

TEST_CASE("a working task cannot be edited, rerun or removed") {
  const World world{"echo started; hold never"};
  world.launch();
  CHECK(world.drudge({"task", "edit", "T-1", "--title", "New"})["kind"] == "Conflict");
  CHECK(world.drudge({"task", "rerun", "T-1"})["kind"] == "Conflict");
  CHECK(world.drudge({"task", "rm", "T-1"})["kind"] == "Conflict");
  CHECK(world.drudge({"drudger", "nuke", "1"})["kind"] == "Conflict");
  CHECK(world.ok({"drudger", "nuke", "1", "--force"})["stopped"] == "T-1");
  world.ok({"task", "rm", "T-1"});
  CHECK(!fs::exists(world.repository() / ".drudge" / "runs" / "T-1"));
  CHECK(world.add("Next") == "T-2");
}

TEST_CASE("a rerun starts afresh on a new branch, and keeps the old one") {
  const World world{
      R"(echo '{"type":"session","id":"talk"}'; test ! -e x.txt; echo "resume=$DRUDGE_RESUME" > x.txt)"};
  world.run("Work");
  const Answer again = world.ok({"task", "rerun", "T-1", "--wait"});
  CHECK(again["branch"] == "drudge/T-1-work-2");
  CHECK(again["kept/0/ref"] == "refs/heads/drudge/T-1-work");
  CHECK(world.sh("git show drudge/T-1-work:x.txt drudge/T-1-work-2:x.txt") == "resume=\nresume=");
}

TEST_CASE("the reason of a retry reaches the agent, and attempts start again") {
  const World world;
  world.run();
  const Answer queued = world.ok({"task", "decide", "T-1", "retry", "--reason", "Name it better"});
  CHECK(queued.state() == "READY/queued");
  CHECK(queued["attempts"] == "0");
  CHECK(world.ok({"task", "run", "T-1", "--wait"}).each("sessions", "kind") == "implement feedback");
  CHECK_THAT(world.run_file(1, "prompt.txt"), Has("Name it better"));
}

TEST_CASE("a person takes a running task, commits on its branch and hands it back") {
  const World world{"echo a > a.txt; git add a.txt; git commit -qm A; echo started; hold never",
                    "[[repositories]]\nverify = ['test -f b.txt']"};
  world.launch();
  const Answer taken = world.ok({"task", "take", "T-1"});
  CHECK(taken.state() == "IN_PROGRESS/taken");
  world.sh("git switch -q " + taken["branch"] +
           "; echo b > b.txt; git add b.txt; git commit -qm B; git switch -q main");
  world.ok({"reconcile"});
  CHECK(world.accept()["kind"] == "Conflict");
  CHECK(world.ok({"task", "handback", "T-1", "--wait"}).state() == "REVIEW/awaiting_decision");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat a.txt b.txt") == "a\nb");
}
