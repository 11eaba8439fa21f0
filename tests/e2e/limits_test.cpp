// Vendors' limits: gauges, latches, fallback, the ladder and dead credentials.
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

std::string refused(const std::string& kind) {
  return prints(fmt::format(R"({{"type":"refusal","kind":"{}","message":"No more."}})", kind)) + "exit 1\n";
}

// A second harness, `spare`, which keeps its prompt and finishes the work.
void add_spare(const World& world) {
  world.add_machine_settings(
      R"(agents.spare = {plugin = 'command', argv = ['sh', '-c', 'cat > "$SCRATCH/spare-prompt"; echo "m=$DRUDGE_MODEL r=$DRUDGE_RESUME" > "$DRUDGE_TASK_ID.spare"']})");
}

}  // namespace

TEST_CASE(
    "after a usage limit nothing starts on the harness until the reset, and then the conversation goes on") {
  const World world{prints(R"({"type":"session","id":"talk"})") + R"sh(
    if [ ! -e "$SCRATCH/reset" ]; then
      echo half > half.txt
      echo $(($(date +%s) + 3)) > "$SCRATCH/reset"
      echo '{"type":"refusal","kind":"usage_limit","message":"No more.","reset_at":'$(cat "$SCRATCH/reset")'}'
      exit 1
    fi
    test "$(date +%s)" -ge "$(cat "$SCRATCH/reset")"
    echo "r=$DRUDGE_RESUME" > "$DRUDGE_TASK_ID.txt")sh",
                    merges_itself + "[limits]\ndrudgers = 1"};
  enqueue(world);
  enqueue(world);
  CHECK(world.ok({"work"})["done"] == R"(["T-1","T-2"])");
  CHECK(world.sh("cat half.txt T-1.txt T-2.txt") == "half\nr=talk\nr=");
  CHECK(world.show()["attempts"] == "1");
  CHECK(world.sql("SELECT count(*) FROM latches") == "0");
  CHECK(world.sql("SELECT event, harness FROM notifications") == "harness_limit|command\nqueue_empty|");
}

TEST_CASE("with no reset given, a latch backs off; a person can run past it or clear it") {
  const World world{notes_its_start + refused("usage_limit")};
  CHECK(world.run().state() == "READY/waiting_limit");
  const auto minutes_left = [&] {
    return (world.ok({"limit", "list"}).number("latches/0/until") - to_seconds(now().time_since_epoch())) /
           60;
  };
  CHECK((minutes_left() > 28 && minutes_left() <= 30));
  CHECK(world.drudge({"task", "run", "T-1", "--wait"}).exit_code == 1);
  CHECK((minutes_left() > 58 && minutes_left() <= 60));
  CHECK(raised(world) == "harness_limit");

  start_daemon(world);
  enqueue(world);
  CHECK(world.ok({"task", "list"}).each("tasks", "phase") == "waiting_limit waiting_limit");
  CHECK_THAT(world.ok({"status", "--text"}).out, Has("command is refused (usage_limit)"));
  world.set_agent(notes_its_start);
  CHECK(world.drudge({"limit", "clear", "comand"})["kind"] == "NotFound");
  CHECK(started(world) == "T-1 T-1");
  CHECK(world.ok({"limit", "clear", "command"})["cleared"] == R"(["command"])");
  for (const char* task : {"T-1", "T-2"}) world.wait_for_state("REVIEW/awaiting_decision", task);
}

TEST_CASE("a fallback takes the waiting tasks over, with their branch and an account of the work") {
  const World world{prints(R"({"type":"session","id":"talk"})") +
                        prints(R"({"type":"tool","name":"edit","input":"parser.c"})") +
                        "echo 'The parser is done; the lexer is next.'; echo a > a; git add a; git commit "
                        "-qm a; echo b > b\n" +
                        refused("usage_limit"),
                    "agent.fallback = ['spare']\nlimits.drudgers = 1\n" + merges_itself};
  add_spare(world);
  enqueue(world, "Work", {"--model", "only-the-first-knows"});
  world.ok({"work"});
  CHECK(world.show().each("sessions", "harness") == "command spare null");
  CHECK(world.sh("cat a b T-1.spare") == "a\nb\nm= r=");
  CHECK_THAT(read_file(world.scratch() / "spare-prompt"),
             Has("command used edit: parser.c") && Has("the lexer is next"));
  enqueue(world);
  world.ok({"work"});
  CHECK(world.show("T-2").each("sessions", "harness") == "spare null");

  world.set_settings("agent.fallback = ['codx']");
  CHECK_THAT(world.drudge({"config", "check"}).out, Has("drudge.toml:1") && Has("did you mean codex"));
}

TEST_CASE("each failed attempt climbs the model ladder, unless the task names its model") {
  const World world{R"(echo "$DRUDGE_MODEL" >> "$SCRATCH/started"; echo "$DRUDGE_SESSION_ID" > try)",
                    "agents.command = {model = 'small', ladder = ['tiny', 'small', 'medium', "
                    "'large']}\n[[repositories]]\nverify = ['false']"};
  CHECK(world.run()["sessions/2/model"] == "medium");
  world.run("Pinned", {"--model", "tiny"});
  CHECK(started(world) == "small medium large large tiny tiny tiny tiny");
  world.set_settings("agents.command.ladder = 'large'");
  CHECK_THAT(world.drudge({"config", "check"})["error"], Has("drudge.toml:1: agents.command.ladder"));
}

TEST_CASE("a dead credential stops only its harness, is told once, and a new env_file revives it") {
  const World world{R"(if [ "$LOGIN" != fresh ]; then )" + refused("auth") + "fi; " + notes_its_start,
                    "agent.env = ['SCRATCH', 'LOGIN']\nlimits.drudgers = 1"};
  add_spare(world);
  world.add_machine_settings("env_file = 'env'");
  write_file(world.home() / "env", "LOGIN=stale\n");
  enqueue(world);
  enqueue(world);
  enqueue(world, "Elsewhere", {"--agent", "spare"});
  const Answer summary = world.ok({"work"});
  CHECK(summary.each("needs_you", "id") == "T-3");
  CHECK_THAT(summary["waiting/1/reason"], Has("refused (auth)") && Has("drudge limit clear command"));
  CHECK(world.show("T-2")["sessions"] == "[]");
  CHECK_THAT(world.ok({"status"})["needs_login"], Has("drudge limit clear command"));
  CHECK(world.sql("SELECT count(*) FROM notifications WHERE event = 'auth_expired'") == "1");

  start_daemon(world);
  replace_file(world.home() / "env", "LOGIN=fresh\n");
  for (const char* task : {"T-1", "T-2"}) world.wait_for_state("REVIEW/awaiting_decision", task);
}

TEST_CASE("a gauge warns while the agent still works, once for each level, and lapses at its reset") {
  const auto gauge = [](const char* window, double used, std::int64_t reset) {
    return prints(
        fmt::format(R"({{"type":"gauge","window":"{}","used":{},"reset_at":{}}})", window, used, reset));
  };
  const World world{gauge("week", 0.2, 4'000'000'000) + gauge("hour", 0.99, 1'000) +
                    gauge("day", 0.8, 4'000'000'000) + "hold go\n" + gauge("day", 0.85, 4'000'000'000)};
  world.launch();
  wait_until([&] { return raised(world) == "harness_limit"; });
  CHECK(world.ok({"limit", "list"}).each("gauges", "level") == "warning ok");
  CHECK_THAT(world.ok({"status"})["warnings"], Has("command has used 80% of its day limit"));
  world.release("go");
  world.wait_for_state("REVIEW/no_changes");
  CHECK(raised(world) == "harness_limit review_ready");
  CHECK_THAT(world.ok({"limit", "list", "--text"}).out, Has("85%"));
  world.set_agent(gauge("day", 0.95, 4'000'000'000));
  world.run();
  CHECK(raised(world) == "harness_limit review_ready harness_limit review_ready");
}
