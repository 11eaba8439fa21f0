#include "crash/journey.hpp"

#include <poll.h>

#include <algorithm>

#include "forge/hosted.hpp"
#include "sandbox/enclosed.hpp"
#include "util/sqlite.hpp"

namespace drudge::testing {
namespace {

constexpr int cost_of_a_run = 250'000;

// Both the agent and verify leave a process behind that would never end by itself.
const std::string leaves_a_stray = "setsid sleep 9999 >/dev/null 2>&1 &";

fs::path mortal_program() { return fs::canonical(DRUDGE_BUILD_DIR "/tests/crash/mortal-drudge"); }

// Each run commits one file of its own and leaves another, and names each once it is there: also in
// the scratch folder, where it may, since a line of output can die with the supervisor.
std::string agent_for(const Route& route, const Blow& blow, const Trap& trap) {
  std::string script = leaves_a_stray + R"sh(
    test "$DRUDGE_TASK_ID" = T-1 || exit 0
    made() { (echo "made $1" >> "$SCRATCH/made") 2>/dev/null || true; echo "made $1"; }
    earlier=$(ls | grep -c ^work- || true)
    echo "$DRUDGE_SESSION_ID" > "work-$DRUDGE_SESSION_ID-committed"
    made "work-$DRUDGE_SESSION_ID-committed"
    git add "work-$DRUDGE_SESSION_ID-committed"
    git commit -qm 'Add a file'
    echo "$DRUDGE_SESSION_ID" > "work-$DRUDGE_SESSION_ID-left"
    made "work-$DRUDGE_SESSION_ID-left"
    echo '{"type": "usage", "input_tokens": 100, "cost_usd": 0.25}'
  )sh";
  // Usage is stored once a second, which only a run that needs that point waits for.
  if (blow.point.empty() || blow.point == "recorded usage") {
    script += fmt::format("until grep -q '^recorded usage' {}; do sleep 0.05; done\n",
                          shell_words({trap.trace_file()}));
  }
  return script + (route.stumbles ? "test \"$earlier\" != 0" : "");
}

Strings lines_in_runs(const World& world, const std::string& file) {
  Strings all;
  for (const auto& run : fs::directory_iterator{world.repository() / ".drudge" / "runs" / "T-1"})
    read_lines(run.path() / file, 0, [&](std::string_view line) { all.emplace_back(line); });
  return all;
}

}  // namespace

Journey::Journey(Route route, Blow blow)
    : route_{std::move(route)},
      blow_{std::move(blow)},
      trap_{folder_.path(), mortal_program()},
      world_{make_world()} {
  world_->env[trap_variable] = folder_.path();
  trap_.set(blow_);
  world_->ok({"init"});
  if (!route_.is_warm) return;
  world_->ok({"run", "Warm the Drudger", "--id", "W-1"});
  wait_until([&] { return processes_with_variable("SCRATCH", world_->scratch().native()).empty(); });
}

std::shared_ptr<World> Journey::make_world() {
  const std::string agent = agent_for(route_, blow_, trap_);
  const std::string settings =
      fmt::format("merge.policy = '{}'\n[[repositories]]\nverify = ['{} ls work-*']",
                  route_.has_daemon && !route_.has_forge ? "auto" : "manual", leaves_a_stray);
  if (route_.has_forge) {
    auto hosted = std::make_shared<Hosted>("github", agent, "forge.checks_grace = '1ms'\n" + settings);
    forge_ = &hosted->forge;
    return hosted;
  }
  if (!route_.has_sandbox) return std::make_shared<World>(agent, settings);
  auto enclosed = std::make_shared<Enclosed>(agent, settings);
  enclosed->add_machine_settings(fmt::format("sandbox.read_only = ['{}']", folder_.path().string()));
  return enclosed;
}

// A command that reads Tasks would also mend them, so the test reads the ledger itself.
std::string Journey::value(const std::string& query) const {
  const sqlite::Database ledger{world_->home() / "ledger.sqlite", 1min};
  ledger.keep_log_on_close();
  auto rows = ledger.prepare(query);
  return rows.step() ? std::string{rows.text(0)} : "";
}

std::string Journey::of_task(const std::string& columns) const {
  return value(fmt::format("SELECT {} FROM tasks WHERE id = 'T-1'", columns));
}

void Journey::drudge(const Strings& arguments) {
  Strings argv{mortal_program()};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  const Finished finished = run_program({argv, world_->cwd, world_->env}, Deadline{2min});
  story_ += fmt::format("{}: {}\n", shell_words(arguments), finished.exit_code);
  if (finished.exit_code > 1) story_ += finished.out + finished.err;
  if (!route_.has_daemon) wait_until([&] { return trap_.living().empty(); });
}

void Journey::step() {
  const std::string phase = of_task("ifnull(phase, 'inbox')");
  const auto is_daemon = [](const auto& entry) { return entry.second == "daemon"; };
  if (route_.has_daemon && std::ranges::none_of(trap_.living(), is_daemon))
    return drudge({"daemon", "start", "--port", "0"});
  if (phase.empty())
    return drudge(route_.has_daemon ? Strings{"task", "add", "Work", "--queue"}
                                    : Strings{"task", "add", "Work"});
  if (of_task("status") == "BLOCKED") {
    const std::string reason = of_task("phase || ': ' || reason");
    story_ += "blocked in " + reason + "\n";
    if (!route_.stumbles || !reason.starts_with("failed: the agent exited with code 1")) ++resumes_;
    // No kill may need a person. A call that fails may, once.
    if (resumes_ > (blow_.harm == harm::failure ? 1 : 0)) FAIL(story_);
    return drudge({"task", "resume", "T-1", "--wait"});
  }
  // On a forge the user decides once the status comment is there, which a quicker merge would do without.
  const bool may_decide =
      phase == "awaiting_decision" &&
      !value("SELECT 1 FROM effects WHERE key LIKE 'status:%' AND state = 'published'").empty();
  if (route_.has_daemon && !may_decide) return void(poll(nullptr, 0, 20));
  if (phase == "inbox" || phase == "queued") return drudge({"task", "run", "T-1", "--wait"});
  if (phase == "awaiting_decision") {
    if (route_.base_moves)
      world_->sh("test -e other || { touch other; git add other; git commit -qm Other; }");
    return drudge({"task", "decide", "T-1", "accept"});
  }
  drudge({"reconcile"});
  if (!route_.has_forge) return;
  drudge({"forge", "sync"});
  poll(nullptr, 0, 100);
}

void Journey::travel() {
  const std::string has_arrived =
      route_.has_forge ? "SELECT 1 FROM pulls, tasks WHERE care = 'settled' AND phase = 'merged'"
                       : "SELECT 1 FROM tasks WHERE phase = 'merged'";
  for (const Deadline deadline{90s}; value(has_arrived).empty(); step()) {
    if (deadline.passed())
      FAIL("it is stuck in " << of_task("phase || ': ' || reason") << "\n" << clip(story_, 4000));
  }
  // The daemon may die with the Task's last step.
  if (route_.has_daemon) world_->drudge({"daemon", "stop"});
  wait_until([&] { return trap_.living().empty(); });

  INFO(story_);
  CHECK(value("SELECT count(*) FROM tasks WHERE id != 'W-1'") == "1");
  CHECK(value("SELECT count(*) FROM sessions WHERE outcome = 'working'") == "0");
  check_work();
  check_cost();
  CHECK(world_->ok({"replay", "--all"})["divergences"] == "[]");
  check_strays();
}

void Journey::check_work() const {
  if (route_.has_forge) {
    const std::vector<Seen> pulls = forge_->pulls();
    REQUIRE(pulls.size() == 1);
    CHECK(pulls.front().state == "merged");
    CHECK(pulls.front().comments.size() <= 1);
    world_->sh(shell_words({"git", "pull", "-q", "--ff-only", forge_->git_url_for("maintainer"), "main"}));
  }
  CHECK(world_->sh("git status --porcelain --untracked-files=no; find .git -maxdepth 1 -name '*.lock'")
            .empty());
  const Strings merges = lines(world_->sh("git log --format=%H --grep '^Task: T-1$' main"));
  CHECK(merges == Strings{value("SELECT max(merged) FROM changes")});

  // What cannot be applied after a failure stays parked. After a kill, all of it merges.
  const Strings held = lines(
      world_->sh(blow_.harm == harm::failure
                     ? "git log --all --format= --name-only; find .drudge -path '*/parked/*' -printf '%f\\n'"
                     : "git ls-tree --name-only main"));
  int files = 0;
  Strings said = lines_in_runs(*world_, "stream.jsonl");
  if (!route_.has_sandbox)
    std::ranges::copy(lines(read_file(world_->scratch() / "made")), std::back_inserter(said));
  for (const std::string& line : said) {
    if (!line.starts_with("made ")) continue;
    ++files;
    CAPTURE(line, held);
    CHECK(contains(held, line.substr(line.find(' ') + 1)));
  }
  CHECK(files >= 2);
}

// An agent whose supervisor dies may have printed usage that was never read.
void Journey::check_cost() const {
  const auto reports =
      std::ranges::count_if(lines_in_runs(*world_, "events.jsonl"),
                            [](const std::string& line) { return contains(line, R"("type":"usage")"); });
  const std::string spent = std::to_string(reports * cost_of_a_run);
  CHECK(reports > 0);
  if (!contains(Strings{"all", "outer", "inner", "harness"}, blow_.harm)) {
    CHECK(reports == std::ranges::count_if(lines_in_runs(*world_, "stream.jsonl"),
                                           [](const std::string& line) { return contains(line, "usage"); }));
  }
  CHECK(value("SELECT max(cost_usd) FROM sessions") == std::to_string(cost_of_a_run));
  CHECK(value("SELECT sum(cost_usd) FROM sessions") == spent);
  CHECK(value("SELECT sum(cost_usd) FROM usage_totals") == spent);
  CHECK(value("SELECT group_concat(DISTINCT cost_usd) FROM sessions WHERE outcome = 'finished' AND kind != "
              "'check' AND task_id = 'T-1'") == std::to_string(cost_of_a_run));
}

void Journey::check_strays() const {
  wait_until([&] { return processes_with_variable("SCRATCH", world_->scratch().native()).empty(); });
  if (!route_.has_sandbox) return;
  const auto& enclosed = static_cast<const Enclosed&>(*world_);
  if (!enclosed.has_containers()) return;
  // A Drudger keeps its own from Task to Task, and must know of it.
  world_->ok({"drudger", "nuke", "1"});
  CHECK(enclosed.engine("ps -a --format '{{.Names}}'").empty());
}

}  // namespace drudge::testing
