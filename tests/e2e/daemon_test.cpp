// The daemon: its life, its listener, its settings and its log.
#include <csignal>

#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

std::string curl(const World& world, const std::string& arguments) {
  return world.sh("curl --silent --noproxy '*' --write-out ' %{http_code}' " + arguments);
}

void kill_and_wait(pid_t pid) {
  kill(pid, SIGKILL);
  wait_until([&] { return !is_running(pid); });
}

}  // namespace

TEST_CASE("a ledger has one daemon, which answers as soon as start returns") {
  const World world;
  CHECK(world.drudge({"daemon", "status"}).exit_code == 3);
  const Answer daemon = world.ok({"daemon", "start", "--port", "0"});
  CHECK_THAT(curl(world, daemon["url"] + "/api/health"),
             Has(R"("ok":true)") && Has(R"("pid":)" + daemon["pid"]) && Has(" 200"));
  CHECK(world.ok({"daemon", "status"})["url"] == daemon["url"]);
  CHECK(world.ok({"daemon", "start", "--port", "0"})["pid"] == daemon["pid"]);
  CHECK_THAT(world.drudge({"work"})["error"], Has("running on this ledger already"));
  CHECK(world.drudge({"serve", "--port", "0"})["kind"] == "Conflict");

  const std::string port = split(daemon["url"], ':').back();
  CHECK_THAT(world.drudge({"daemon", "start", "--db", "../other.sqlite", "--port", port})["error"],
             Has("in use"));
  const Answer again = world.ok({"daemon", "restart"});
  CHECK(again["pid"] != daemon["pid"]);
  CHECK(again["url"] == daemon["url"]);
  CHECK(world.ok({"daemon", "stop"})["stopped"] == "true");
  CHECK(world.drudge({"daemon", "status"}).exit_code == 3);
  CHECK(world.ok({"daemon", "stop"})["stopped"] == "false");
}

TEST_CASE("starts that race agree on one daemon") {
  const World world;
  world.ok({"init"});
  CHECK(world.sh(fmt::format("for i in 1 2 3 4; do {} daemon start --port 0 & done | grep '\"pid\"' | uniq "
                             "-c | awk '{{print $1}}'",
                             World::program().string())) == "4");
}

TEST_CASE("the listener refuses what it should, and outlasts it") {
  const World world;
  CHECK_THAT(world.drudge({"serve", "--host", "0.0.0.0"})["hint"], Has("--allow-remote"));
  CHECK_THAT(world.drudge({"daemon", "start", "--port", "70000"})["error"], Has("65535"));
  const std::string url = world.ok({"daemon", "start", "--port", "0"})["url"];
  CHECK_THAT(curl(world, url + "/nothing"), Has("NotFound") && Has(" 404"));
  CHECK_THAT(curl(world, "-X DELETE " + url + "/api/health"), Has(" 405"));
  CHECK_THAT(curl(world, "-H 'Host: pages.example' " + url + "/api/health"), Has(" 403"));
  CHECK_THAT(curl(world, "-H 'Content-Length: 30000000' -X POST " + url + "/api/health"),
             Has("25 MiB") && Has(" 413"));
  CHECK_THAT(curl(world, "-X 'NO METHOD' " + url), Has(" 400"));
  CHECK_THAT(curl(world, fmt::format("{0}/api/health {0}/api/health?again", url)), Has("}\n 200{"));
}

TEST_CASE("serve ends in good order on SIGTERM, and with 130 on Ctrl-C") {
  const auto [signal, code] = GENERATE(table<int, int>({{SIGTERM, 0}, {SIGINT, 130}}));
  const World world{notes_its_start + "hold go"};
  enqueue(world);
  const pid_t serve = world.start({"serve", "--port", "0"});
  wait_for_starts(world, 1);
  kill(serve, signal);
  CHECK(wait_for(serve) == code);
  world.release("go");
  CHECK(world.wait_for_state("REVIEW/awaiting_decision").each("sessions", "outcome") == "finished");
}

TEST_CASE("an agent outlives its daemon, and the next daemon adopts it") {
  const std::string how = GENERATE("stop", "kill", "upgrade");
  const World world{notes_its_start + "hold go", merges_itself + "[limits]\ndrudgers = 1"};
  enqueue(world);
  enqueue(world);
  const fs::path copy = world.scratch() / "bin" / "drudge";
  const std::string install =
      fmt::format("cp {0} {1}.new; mv {1}.new {1}; ", World::program().string(), copy.string());
  fs::create_directory_symlink(World::program().parent_path() / "plugins", copy.parent_path() / "plugins");
  world.sh(install + "drudge daemon start --port 0");
  wait_for_starts(world, 1);
  if (how == "kill") kill_and_wait(static_cast<pid_t>(world.ok({"daemon", "status"}).number("pid")));
  if (how == "stop") world.ok({"daemon", "stop"});
  world.sh(how == "upgrade" ? install + "drudge daemon restart" : "drudge daemon start --port 0");
  CHECK(world.show("T-2")["reason"] == "every Drudger is busy");
  world.release("go");
  world.wait_for_state("DONE/merged", "T-2");
  CHECK(started(world) == "T-1 T-2");
  CHECK(world.show().each("sessions", "outcome") == "finished finished");
}

TEST_CASE("daemon stop --drain waits for the agents, starts no other, and leaves no pause behind") {
  const World world{notes_its_start + "hold go", merges_itself + "[limits]\ndrudgers = 1"};
  enqueue(world);
  enqueue(world);
  const pid_t daemon = start_daemon(world);
  wait_for_starts(world, 1);
  const pid_t stop = world.start({"daemon", "stop", "--drain"});
  wait_until([&] { return contains(world.ok({"logs"}).out, "ends once no task is under way"); });
  CHECK(is_running(daemon));
  world.release("go");
  CHECK(wait_for(stop) == 0);
  CHECK(world.ok({"task", "list"}).each("tasks", "phase") == "merged queued");
}

TEST_CASE("a session's limit holds when its daemon dies, and the restart records one session") {
  const World world{notes_its_start + "echo $$ > $SCRATCH/agent; hold never", "limits.run_time = '4s'"};
  enqueue(world);
  const pid_t daemon = start_daemon(world);
  const pid_t agent = std::stoi(world.wait_for_file("agent"));
  kill_and_wait(daemon);
  wait_until([&] { return !is_running(agent); });
  start_daemon(world);
  CHECK(world.wait_for_state("BLOCKED/budget").each("sessions", "outcome") == "stopped");
}

TEST_CASE("after a power cut, the interrupted agent gets its files and its conversation back") {
  const World world{prints(R"({"type":"session","id":"talk"})") +
                        R"(if [ -z "$DRUDGE_RESUME" ]; then echo half > half.txt; hold never; fi
                     echo "$DRUDGE_RESUME" > resumed.txt)",
                    merges_itself};
  enqueue(world);
  start_daemon(world);
  wait_until([&] {
    return world.sql("SELECT agent_session_id FROM sessions") == "talk" &&
           fs::exists(world.workspace() / "half.txt");
  });
  world.kill_everything();
  CHECK(world.ok({"work"})["done"] == R"(["T-1"])");
  CHECK(world.sh("cat half.txt resumed.txt") == "half\ntalk");
  CHECK(world.show().each("sessions", "outcome") == "interrupted finished finished");
}

TEST_CASE("the daemon sees both halves of a supervisor die, with no command to prompt it") {
  const World world{notes_its_start + "test $(wc -l < $SCRATCH/started) = 2 || hold never"};
  enqueue(world);
  start_daemon(world);
  wait_for_starts(world, 1);
  std::vector<pid_t> halves = processes_of(world, "supervise");
  const std::string outer = world.show()["sessions/0/supervisor_pid"];
  // The harness has left their session.
  std::erase_if(halves, [&](pid_t pid) { return std::to_string(getsid(pid)) != outer; });
  REQUIRE(halves.size() == 2);
  // The outer half's death would wake the inner one, whose group it orphans.
  if (std::to_string(halves[0]) == outer) std::swap(halves[0], halves[1]);
  for (const int signal : {SIGSTOP, SIGKILL}) {
    for (const pid_t half : halves) kill(half, signal);
  }
  wait_until([&] { return world.sql("SELECT status FROM tasks") == "REVIEW"; });
  CHECK(started(world) == "T-1 T-1");
}

TEST_CASE("the attempt limit holds when the daemon restarts between attempts") {
  const World world{
      notes_its_start + R"sh(echo "$DRUDGE_SESSION_ID" > try; hold "go-$(wc -l < $SCRATCH/started)")sh",
      "limits.attempts = 3\n[[repositories]]\nverify = ['false']"};
  enqueue(world);
  for (std::size_t attempt = 1; attempt <= 3; ++attempt) {
    const pid_t daemon = start_daemon(world);
    wait_for_starts(world, attempt);
    kill_and_wait(daemon);
    world.release(fmt::format("go-{}", attempt));
  }
  world.ok({"work"});
  CHECK(world.show().state() == "BLOCKED/checks_failed");
  CHECK(started(world) == "T-1 T-1 T-1");
}

TEST_CASE("a daemon takes up changed settings, and keeps the last good ones while a file is broken") {
  const std::string broken = GENERATE("[limits", "agents.command.arvg = []");
  const World world{notes_its_start + "hold go", "limits.drudgers = 1"};
  enqueue(world);
  enqueue(world);
  start_daemon(world);
  wait_for_starts(world, 1);
  world.set_settings(merges_itself + "[limits]\ndrudgers = 2");
  wait_for_starts(world, 2);

  world.set_settings(broken);
  wait_until([&] { return contains(world.ok({"logs", "--level", "error"}).out, "drudge.toml:1"); });
  CHECK(world.drudge({"config", "check"}).exit_code == 2);
  enqueue(world);
  world.release("go");
  for (const char* task : {"T-1", "T-2", "T-3"}) world.wait_for_state("DONE/merged", task);
}

TEST_CASE("the log is one JSON object a line, and --follow goes on over a rotation") {
  const World world;
  const fs::path log = world.home() / "logs" / "drudge.log";
  CHECK(world.ok({"logs"}).out.empty());
  fs::create_directory(log.parent_path());
  const std::string old_line = R"({"level":"info","message":"old"})";
  write_file(log, old_line + std::string(5 * MiB - 300, ' ') + "\n");
  world.start({"logs", "--follow"}, "followed");
  world.wait_for_file("followed");
  enqueue(world);
  world.ok({"work"});
  CHECK(fs::file_size(log.parent_path() / "drudge.1.log") > 4 * MiB);
  const std::string all = world.ok({"logs"}).out;
  wait_until([&] { return read_file(world.scratch() / "followed") == all; });
  CHECK_THAT(all, Has(R"("message":"old")") && Has("has started") && Has("has ended"));

  const Answer last = world.ok({"logs", "--task", "t-1", "-n", "1"});
  CHECK(last["event"] == "task.review");
  CHECK(last["task_id"] == "T-1");
  CHECK(last["level"] == "info");
  CHECK_THAT(world.ok({"logs", "--text"}).out, Has("T-1 implement with command on Drudger 1"));
}
