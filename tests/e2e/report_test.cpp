// cost, cost export and analytics, to the micro-dollar.
#include <cmath>

#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// Its agent reports the usage that `spend` gives it. It is about noon in its time zone, so that no test meets
// midnight, and that zone is never UTC.
struct Accounts : World {
  explicit Accounts(const std::string& settings = "")
      : World{
            R"(cat "$SCRATCH/usage"; echo "$DRUDGE_SESSION_ID" > "$DRUDGE_TASK_ID.txt"; test ! -e "$SCRATCH/fail")",
            "prices.priced = {input = 2, output = 10}\n" + settings} {
    const auto hour = std::chrono::floor<std::chrono::hours>(now()).time_since_epoch().count() % 24;
    env["TZ"] = fmt::format("TEST{}:30", hour - 12);
  }

  Answer spend(const std::string& usage, const std::string& title = "Work",
               const Strings& options = {}) const {
    std::string events;
    for (const std::string& line : lines(usage)) events += fmt::format("{{\"type\": \"usage\", {}}}\n", line);
    write_file(scratch() / "usage", events);
    return run(title, options);
  }

  std::string day(int later = 0) const { return sh(fmt::format("date -d '{} days' +%F", later)); }
  std::string moment(int later, const std::string& time) const {
    return sh(fmt::format("date -d '{} {}' +%s000", day(later), time));
  }
  void move_usage(const std::string& task, int later, const std::string& time) const {
    sql(fmt::format("UPDATE usage SET created = {} WHERE task_id = '{}'", moment(later, time), task));
  }
};

std::string paid(double dollars, const std::string& model = "big") {
  return fmt::format(R"("model": "{}", "input_tokens": 100, "cost_usd": {})", model, dollars);
}

const std::string estimated = R"("model": "priced", "input_tokens": 1000, "output_tokens": 500)";
const std::string unpriced = R"("model": "mystery", "input_tokens": 70)";

std::int64_t micro(const Answer& answer, const std::string& path) {
  return std::llround(answer.number(path) * 1e6);
}

}  // namespace

TEST_CASE("the reports of an empty ledger are empty") {
  const World world;
  CHECK(world.ok({"cost"})["total/cost_usd"] == "0");
  CHECK(world.ok({"cost"})["by_day"] == "[]");
  CHECK(lines(world.ok({"cost", "export"}).out).size() == 1);
  CHECK(world.ok({"cost", "export", "--json"}).out == "[]\n");
  CHECK(world.ok({"analytics"})["merge_rate"] == "null");
  CHECK_THAT(world.ok({"analytics", "--text"}).out, Has("no task"));
}

TEST_CASE("cost adds up by project and model, and marks estimates and tokens with no price") {
  Accounts world{"limits.daily_cost_usd = 10"};
  world.add_machine_settings("ceilings.monthly_cost_usd = 100");
  world.spend(paid(1.25) + "\n" + estimated);
  world.sh("git clone -q . ../other; echo > ../other/drudge.toml");
  world.cwd = world.scratch() / "other";
  world.spend(paid(0.5));
  const Answer cost = world.ok({"cost"});
  for (const std::string period : {"today", "month", "total"})
    CHECK(cost[period] == R"({"cost_estimated":true,"cost_usd":1.757,"tokens":1700,"unpriced_tokens":0})");
  CHECK(cost.each("by_project", "name") == "repo other");
  CHECK(cost.each("by_project", "cost_usd") == "1.257 0.5");
  CHECK(cost.each("by_model", "name") == "big priced");
  CHECK(cost.each("by_model", "cost_usd") == "1.75 0.007");
  CHECK(cost.each("by_model", "cost_estimated") == "false true");
  CHECK(cost.each("by_harness", "name") == "command");
  CHECK(cost.each("ceilings", "setting") == "ceilings.monthly_cost_usd limits.daily_cost_usd");
  CHECK(cost.each("ceilings", "project") == "null repo");
  CHECK(cost.each("ceilings", "spent") == "1.757 1.257");
  CHECK(world.ok({"cost", "--project", "other"})["total/cost_usd"] == "0.5");
  CHECK(world.ok({"cost", "--model", "priced"})["total/cost_usd"] == "0.007");
  CHECK(world.ok({"cost", "--task", "t-1"})["total/cost_usd"] == "1.257");
  CHECK(world.ok({"cost", "--agent", "codex"})["total/cost_usd"] == "0");

  world.spend(unpriced);
  CHECK(world.ok({"cost"})["by_model/2"] ==
        R"({"cost_estimated":false,"cost_usd":0,"name":"mystery","tokens":70,"unpriced_tokens":70})");
  CHECK_THAT(world.ok({"cost", "--text"}).out,
             Has("~$1.76+") && Has("leaves out 70 tokens") && Has("$1.26 of $10.00 (12%)"));
}

TEST_CASE("days are local, and the projection follows the last seven") {
  const Accounts world;
  for (const double dollars : {1, 2, 4, 8}) world.spend(paid(dollars));
  world.move_usage("T-1", 0, "00:00");
  world.move_usage("T-2", -1, "23:45");
  world.move_usage("T-3", -6, "00:00");
  world.move_usage("T-4", -7, "23:45");
  const Answer cost = world.ok({"cost"});
  CHECK(cost.each("by_day", "name") == join({world.day(-7), world.day(-6), world.day(-1), world.day()}, " "));
  CHECK(cost.each("by_day", "cost_usd") == "8 4 2 1");
  CHECK(cost["today/cost_usd"] == "1");
  CHECK(cost["total/cost_usd"] == "15");
  const int today = std::stoi(world.sh("date +%-d"));
  const int left = std::stoi(world.sh("date -d \"$(date +%Y-%m-01) +1 month -1 day\" +%-d")) - today;
  const int month = 1 + (today > 1 ? 2 : 0) + (today > 6 ? 4 : 0) + (today > 7 ? 8 : 0);
  CHECK(cost.number("month/cost_usd") == month);
  CHECK(cost["projection/daily_average_usd"] == "1");
  CHECK(cost.number("projection/month_end_usd") == month + left);

  CHECK(world.ok({"cost", "--since", "7d"})["selected/cost_usd"] == "7");
  CHECK(world.ok({"cost", "--since", world.day(-6), "--until", "Yesterday"})["selected/cost_usd"] == "6");
  CHECK(world.ok({"cost", "--since", world.day().substr(0, 7)}).number("selected/cost_usd") == month);
  CHECK_THAT(world.drudge({"cost", "--since", "2026-02-30"})["error"], Has("--since") && Has("not a day"));
  CHECK_THAT(world.drudge({"cost", "--since", "today", "--until", "2d"})["error"], Has("after --until"));
}

TEST_CASE("what was spent stays in the report when its Task is removed") {
  const Accounts world;
  world.spend(paid(3));
  world.ok({"task", "abort", "T-1"});
  world.ok({"task", "rm", "T-1"});
  CHECK(world.ok({"cost"})["total/cost_usd"] == "3");
  CHECK_THAT(world.ok({"cost", "export"}).out, Has(R"("repo","T-1","",)"));
}

TEST_CASE("an export reads back cell for cell, and no cell is a formula") {
  const Accounts world;
  const std::string title = R"(=HYPERLINK("x", "größe"))";
  const std::string session =
      world.spend(paid(0.000001, R"( @a,\nb)") + "\n" + estimated, title)["sessions/0/id"];
  const std::string csv = world.ok({"cost", "export"}).out;
  write_file(world.scratch() / "costs.csv", csv);
  const Answer read{
      {.out = world.sh(
           R"sh(python3 -c 'import csv, json, sys; print(json.dumps(list(csv.DictReader(sys.stdin))))' < "$SCRATCH/costs.csv")sh")}};
  CHECK(
      read["0"] ==
      fmt::format(
          R"({{"cost_estimated":"false","cost_usd":"0.000001","day":"{}","harness":"command","model":"' @a,\nb",)"
          R"x("project":"repo","session_id":"{}","task_id":"T-1","title":"'=HYPERLINK(\"x\", \"größe\")",)x"
          R"("tokens":"100","unpriced_tokens":"0"}})",
          world.day(), session));
  CHECK(read["1/cost_usd"] == "0.007000");
  CHECK(read["1/cost_estimated"] == "true");
  CHECK(!read.has("2"));

  CHECK(world.ok({"cost", "export", "--format", "csv"}).out == csv);
  CHECK(world.ok({"--format=CSV", "cost", "export"}).out == csv);
  CHECK(world.ok({"cost", "export", "--format", "text"}).out == csv);
  const Answer exported = world.ok({"cost", "export", "--format", "json"});
  CHECK(exported["0/title"] == title);
  CHECK(exported["1/cost_usd"] == "0.007");
  CHECK(world.ok({"--json", "cost", "export"}).out == exported.out);
  CHECK_THAT(world.drudge({"cost", "export", "--format", "xml"})["error"], Has("csv"));
  CHECK_THAT(world.drudge({"cost", "--format", "csv"})["error"], Has("json or text"));
}

TEST_CASE("analytics counts merges, times, retries and cost, overall and by harness and model") {
  const Accounts world;
  world.add_machine_settings(fmt::format("agents.second = {{plugin = 'command', argv = ['{}/bin/agent']}}",
                                         world.scratch().string()));
  world.spend(paid(1));
  world.ok({"task", "resume", "T-1", "--message", "Again", "--wait"});
  world.spend(paid(2));
  world.spend(paid(3, "small") + "\n" + paid(0.5), "Work", {"--agent", "second"});
  for (const char* task : {"T-1", "T-2", "T-3"}) REQUIRE(world.accept(task).state() == "DONE/merged");
  world.spend(paid(0.25));
  world.spend(paid(0.25));
  world.ok({"task", "abort", "T-5"});
  world.release("fail");
  world.spend(paid(1, "small"), "Work", {"--agent", "second"});
  world.add("Never started");
  for (const auto& [task, minutes] : {std::pair{"T-1", 10}, {"T-2", 20}, {"T-3", 24 * 60}}) {
    world.sql(
        fmt::format("UPDATE sessions SET started_at = (SELECT created FROM events WHERE task_id = '{0}' AND "
                    "type = 'task.done') - {1} * 60000 "
                    "WHERE task_id = '{0}' AND number = 1",
                    task, minutes));
  }
  const Answer all = world.ok({"analytics"});
  for (const auto& [key, value] : std::map<std::string, double>{{"tasks", 6},
                                                                {"merged", 3},
                                                                {"blocked", 1},
                                                                {"cancelled", 1},
                                                                {"open", 1},
                                                                {"merge_rate", 0.6},
                                                                {"days", 2},
                                                                {"merges_per_day", 1.5},
                                                                {"p50_seconds_to_merge", 1200},
                                                                {"p90_seconds_to_merge", 86400},
                                                                {"retries", 1},
                                                                {"cost_usd", 9},
                                                                {"cost_per_merge_usd", 3}}) {
    CAPTURE(key);
    CHECK(micro(all, key) == std::llround(value * 1e6));
  }
  CHECK(all.each("by_harness", "name") == "command second");
  CHECK(all.each("by_harness", "cost_per_merge_usd") == "2.25 4.5");
  CHECK(all.each("by_harness", "p50_seconds_to_merge") == "600 86400");
  CHECK(all.each("by_model", "name") == "big small");
  CHECK(all.each("by_model", "retries") == "1 0");
  CHECK(world.ok({"analytics", "--model", "small"})["merge_rate"] == "0.5");
  CHECK(world.ok({"analytics", "--since", "6d"})["merges_per_day"] == "0.5");
  CHECK(world.ok({"analytics", "--until", "yesterday"})["tasks"] == "0");
  CHECK_THAT(world.ok({"analytics", "--text"}).out,
             Has("60%") && Has("p50 20m, p90 1d") && Has("$3.00 a merge"));
}
