// Ceilings on cost.
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

const std::string spends_a_dollar =
    notes_its_start + prints(R"({"type":"usage","input_tokens":1,"cost_usd":1})");

// It spends a cent at a time, each once the supervisor has read the one before, until the file `enough`
// exists.
const std::string spends_for_ever = notes_its_start + R"sh(hold go
  events=$(dirname "$(grep -l "$DRUDGE_SESSION_ID" ../../runs/*/*/run-id)")/events.jsonl
  count=0
  until [ -e "$SCRATCH/enough" ]; do
    echo '{"type":"usage","input_tokens":1,"cost_usd":0.01}'
    count=$((count + 1))
    until [ "$(grep -c usage "$events")" -ge $count ]; do sleep 0.01; done
    sleep 0.01
  done)sh";

double spent(const World& world) { return std::stod(world.sql("SELECT sum(cost_usd) / 1e6 FROM usage")); }

}  // namespace

TEST_CASE("a ceiling holds over three agents at once, with no daemon") {
  const std::string key = GENERATE("limits.daily_cost_usd", "limits.monthly_cost_usd",
                                   "ceilings.daily_cost_usd", "ceilings.monthly_cost_usd");
  CAPTURE(key);
  const World world{spends_for_ever};
  world.add_machine_settings(key + " = 0.5");
  for (int i = 0; i < 3; ++i) world.launch();
  world.release("go");
  wait_until([&] { return world.sql("SELECT count(*) FROM tasks WHERE status = 'READY'") == "3"; });
  // Each may pass it by one report, and by one more that was under way as it was stopped.
  CHECK(spent(world) >= 0.5);
  CHECK(spent(world) <= 0.56);

  const Answer task = world.show();
  CHECK(task.state() == "READY/waiting_budget");
  CHECK_THAT(task["reason"], Has(key + " is $0.50"));
  CHECK(task["attempts"] == "0");
  CHECK_THAT(world.ok({"task", "diff", "T-1"}).out, Has("T-1.txt"));
  CHECK(world.drudge({"task", "run", "T-1"})["kind"] == "BudgetExceeded");
  CHECK(world.ok({"work"}).each("waiting", "phase") == "waiting_budget waiting_budget waiting_budget");
  CHECK(raised(world) == "cost_limit");
}

TEST_CASE("raising a ceiling lets the daemon go on with the work that was kept") {
  const World world{spends_for_ever, "limits.daily_cost_usd = 0.03\n" + merges_itself};
  world.release("go");
  enqueue(world);
  start_daemon(world);
  world.wait_for_state("READY/waiting_budget");
  world.set_agent("test -f T-1.txt");
  world.set_settings("limits.daily_cost_usd = 10\n" + merges_itself);
  world.wait_for_state("DONE/merged");
}

TEST_CASE("a project's ceiling counts its own cost, and the machine's counts all") {
  World world{spends_a_dollar};
  world.run();
  world.sh("git clone -q . ../other; echo 'limits.daily_cost_usd = 1.5' > ../other/drudge.toml");
  world.cwd = world.scratch() / "other";
  CHECK(world.run()["status"] == "REVIEW");
  world.add_machine_settings("ceilings.daily_cost_usd = 2");
  CHECK_THAT(world.run()["error"], Has("today has cost $2.00, and ceilings.daily_cost_usd is $2.00"));
  world.sh("echo 'ceilings.daily_cost_usd = 100' > drudge.toml");
  CHECK_THAT(world.run()["error"], Has("a project cannot set ceilings"));
}

TEST_CASE("a day and a month begin at the machine's own midnight") {
  World world{spends_a_dollar};
  world.env["TZ"] = "<+0545>-5:45";
  world.run();
  const auto spent_at = [&](const std::string& moment) {
    world.sql(
        fmt::format("UPDATE usage SET created = 1000 * unixepoch('now', 'localtime', {}, 'utc')", moment));
  };
  for (const auto& [key, start] : {std::pair{"daily", "'start of day'"}, {"monthly", "'start of month'"}}) {
    world.set_settings(fmt::format("limits.{}_cost_usd = 1", key));
    spent_at(start);
    CHECK(world.drudge({"run", "More", "--dry-run"})["kind"] == "BudgetExceeded");
    spent_at(fmt::format("{}, '-15 minutes'", start));
    CHECK(world.drudge({"run", "More", "--dry-run"}).ok());
  }
}

TEST_CASE("an agent does not spend past its allowance while the ledger is locked") {
  const World world{spends_for_ever, "limits.daily_cost_usd = 0.4"};
  const fs::path run = world.launch()["run_dir"];
  {
    const FileLock writers = FileLock::acquire(world.home() / "ledger.sqlite.locks" / "writers");
    world.release("go");
    wait_until([&] { return fs::exists(run / "exit"); });
  }
  CHECK(world.wait_for_state("READY/queued").number("cost_usd") <= 0.11);
}

TEST_CASE("the machine's limit for a task binds a project that allows more") {
  const World world{spends_a_dollar + "hold never", "limits.task_cost_usd = 50"};
  world.add_machine_settings("ceilings.task_cost_usd = 1");
  CHECK(world.run().state() == "BLOCKED/budget");
  CHECK_THAT(world.drudge({"task", "resume", "T-1"})["error"], Has("ceilings.task_cost_usd is $1.00"));
  CHECK(raised(world) == "needs_human cost_limit");
}

TEST_CASE("a budget still stops an agent that goes on after its result") {
  const World world{prints(R"({"type":"result","ok":true})") +
                    prints(R"({"type":"usage","input_tokens":1000})") + "hold never"};
  CHECK(world.run("Work", {"--budget", "100"}).state() == "BLOCKED/budget");
}

TEST_CASE("under a ceiling a model with no price is refused, unless its harness reports cost") {
  const std::string codex = "agents.codex = {program = 'true', model = 'house-model'}\n";
  const World world{prints(R"({"type":"usage","input_tokens":1,"model":"house-model"})"),
                    codex + "limits.monthly_cost_usd = 5"};
  CHECK(world.run().exit_code == 0);
  const Strings dry_run{"--agent", "codex", "--dry-run"};
  CHECK_THAT(world.run("Work", dry_run)["error"], Has(R"([prices."house-model"])"));
  world.set_settings(codex + "limits.monthly_cost_usd = 5\nprices.house-model = {input = 1, output = 2}");
  CHECK(world.run("Work", dry_run).ok());
  world.set_settings(codex);
  CHECK(world.run("Work", dry_run).ok());
}

TEST_CASE("a ceiling that is set while an agent runs stops that agent") {
  const World world{spends_for_ever};
  world.release("go");
  world.launch();
  wait_until([&] { return world.show().number("cost_usd") > 0; });
  world.add_machine_settings("ceilings.daily_cost_usd = 0.01");
  world.wait_for_state("READY/waiting_budget");
}

TEST_CASE("idle agents keep next to nothing from one that works") {
  const World world{"echo idle; hold never", "limits = {daily_cost_usd = 1, drudgers = 8}"};
  for (int i = 0; i < 5; ++i) world.launch();
  world.set_agent(prints(R"({"type":"usage","input_tokens":1,"cost_usd":0.9})") + "hold go");
  const std::string task = world.launch()["id"];
  wait_until([&] { return world.show(task)["cost_usd"] == "0.9"; });
  world.release("go");
  world.wait_for_state("REVIEW/no_changes", task);
}

TEST_CASE("a child that stays stopped after its agent was held for an allowance is woken") {
  const World world{prints(R"({"type":"usage","input_tokens":1,"cost_usd":1})") +
                        "sh -c 'kill -STOP $$'; "
                        "sh -c 'kill -STOP $$'; touch done",
                    "limits.daily_cost_usd = 10"};
  world.launch();
  CHECK(world.wait_for_state("REVIEW/awaiting_decision")["sessions/0/outcome"] == "finished");
}
