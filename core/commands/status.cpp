// status
#include "commands/audit.hpp"
#include "commands/groups.hpp"
#include "commands/listing.hpp"
#include "commands/needs.hpp"
#include "commands/task_view.hpp"
#include "ledger/adrs.hpp"
#include "ledger/events.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/hooks.hpp"
#include "ledger/latches.hpp"
#include "ledger/migrations.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/ship/troubles.hpp"
#include "session/daemon_record.hpp"

namespace drudge {
namespace {

constexpr int most_of_each = 10;

struct Metrics {
  std::int64_t accepted = 0;
  // What outside workers declared.
  std::int64_t reported_tokens = 0;
  // What drudge counted in the streams of its own agents. The cost is null until there is any.
  std::int64_t metered_tokens = 0;
  std::optional<Money> measured_cash_cost;
  std::optional<std::int64_t> measured_token_savings;
  std::string note =
      "Reported tokens are what outside workers declared. Metered tokens and the cost come from the streams "
      "of "
      "agents that drudge ran, and include estimates where an agent gives no cost.";
};
BOOST_DESCRIBE_STRUCT(Metrics, (),
                      (accepted, reported_tokens, metered_tokens, measured_cash_cost, measured_token_savings,
                       note))

struct Overview : TaskPage {
  fs::path database;
  int schema_version = 0;
  bool paused = false;
  // The oldest few of each status that waits for a person.
  std::vector<Need> needs_you;
  std::vector<TaskLine> in_progress;
  std::map<std::string, std::int64_t> tasks_by_status;
  // The newest, oldest first.
  std::vector<SessionView> sessions;
  bool more_sessions = false;
  std::vector<FailureGroupView> failures;
  Metrics metrics;
  // What only a person can do for a refused harness.
  Strings needs_login;
  bool draining = false;
  std::optional<DaemonRecord> daemon;
  // By status, where there are more than needs_you holds.
  std::map<std::string, std::int64_t> more_needs;
};
BOOST_DESCRIBE_STRUCT(Overview, (TaskPage),
                      (database, schema_version, paused, needs_you, in_progress, tasks_by_status, sessions,
                       more_sessions, failures, metrics, needs_login, draining, daemon, more_needs))

Overview overview(Context& context, const Paging& given) {
  // A scheduler takes up what a crash has left, so a look at every Session would only be slow.
  const Ledger& ledger = (find_daemon(context.ledger()) ? context.site() : context.current_site()).ledger;
  const auto project = context.caller().project.empty() ? std::nullopt : context.project_id();
  const Snapshot snapshot{ledger};
  Overview result{
      page_of_tasks(context, {.project = project}, given),
      ledger.file(),
      schema_version(),
      is_paused(ledger),
      find_needs(ledger, project, most_of_each),
      list_tasks(ledger, {.project = project, .status = Status::in_progress, .limit = 2 * most_of_each}),
      count_tasks(ledger, project)};
  const Sessions sessions = newest_sessions(ledger, project, given.rows_wanted());
  result.more_sessions = given.limit > 0 && std::ssize(sessions) > given.limit;
  std::transform(sessions.rbegin() + (result.more_sessions ? 1 : 0), sessions.rend(),
                 std::back_inserter(result.sessions), view_session);
  for (const Status status : {Status::blocked, Status::review}) {
    if (const std::int64_t more = unlisted_needs(ledger, project, status, most_of_each); more > 0)
      result.more_needs[name_of(status)] = more;
  }
  result.draining = current_hold(ledger) == Hold::drain;
  result.daemon = find_daemon(ledger);
  for (const Gauge& gauge : list_gauges(ledger)) {
    if (gauge.is_current(now()) && gauge.level() != GaugeLevel::ok)
      result.warnings.insert(result.warnings.begin(), gauge.in_words());
  }
  for (const Latch& latch : list_latches(ledger)) {
    if (latch.holds(now()) && latch.needs_person()) {
      result.needs_login.push_back(fmt::format("{}; put that in order, then run: drudge limit clear {}",
                                               latch.in_words(), latch.harness));
    } else if (latch.holds(now()))
      result.warnings.insert(result.warnings.begin(), latch.in_words());
  }
  for (const Poll& poll : list_polls(ledger)) {
    if (poll.trouble && project.value_or(poll.project_id) == poll.project_id)
      result.warnings.insert(result.warnings.begin(), poll.trouble->message);
  }
  for (std::string& trouble : shipping_troubles(ledger, project, now() - 72h))
    result.warnings.push_back(std::move(trouble));
  for (const HookRun& run : failing_hooks(ledger, project, now() - 24h)) {
    result.warnings.push_back(fmt::format("the hook {} did not pass for {}; see: drudge hook show {}",
                                          run.hook, run.task_id, run.id));
  }
  if (const auto adrs = list_adrs(ledger, {.project = project, .state = AdrState::pending_review});
      !adrs.empty())
    result.warnings.push_back(count_of(std::ssize(adrs), "ADR") + " to review; see: drudge adr list");
  result.failures = page_of_failures(ledger, {most_of_each}).failures;
  const Totals totals = usage_totals(ledger, project);
  result.metrics = {result.tasks_by_status.contains("DONE") ? result.tasks_by_status["DONE"] : 0,
                    totals.declared_tokens, totals.metered_tokens};
  if (totals.metered_tokens != 0 || totals.cost_usd != Money{})
    result.metrics.measured_cash_cost = totals.cost_usd;
  return result;
}

void render_needs(Page& page, const Overview& result) {
  page.section(result.needs_you.empty() && result.needs_login.empty() ? "Nothing needs you." : "Needs you");
  for (const std::string& need : result.needs_login) page.line(Cell{"  " + need, Tone::bad});
  for (const Need& need : result.needs_you) {
    page.line({{"  " + need.id.text, Tone::strong}, state_cell(need.status, need.phase), need.title});
    page.fields({{"    why", clip(first_line(need.reason), 200)}, {"    next", need.next}});
  }
  for (const auto& [status, more] : result.more_needs) {
    page.line(Cell{fmt::format("  and {} more: drudge task list --all --status {}", more, lower(status)),
                   Tone::faint});
  }
}

void render_overview(Page& page, const Overview& result) {
  render_needs(page, result);
  render_warnings(page, result.warnings);
  if (!result.in_progress.empty()) {
    page.section("In progress");
    render_task_lines(page, result.in_progress);
  }
  Strings counts;
  for (const std::string& status : names_of<Status>()) {
    if (const auto found = result.tasks_by_status.find(status); found != result.tasks_by_status.end())
      counts.push_back(fmt::format("{} {}", found->second, status));
  }
  const Metrics& metrics = result.metrics;
  page.line("");
  page.fields(
      {{"tasks", counts.empty() ? "none yet; add one with: drudge task add TITLE" : join(counts, ", ")},
       {"metered", metrics.measured_cash_cost ? count_of(metrics.metered_tokens, "token") + ", " +
                                                    format_money(*metrics.measured_cash_cost)
                                              : ""},
       {"declared", metrics.reported_tokens > 0
                        ? count_of(metrics.reported_tokens, "token") + ", by outside workers"
                        : ""},
       {"scheduler",
        !result.daemon ? "not running; start it with drudge work or drudge daemon start"
                       : result.daemon->url.value_or(fmt::format("drudge work, pid {}", result.daemon->pid))},
       {result.draining ? "draining" : "paused",
        {result.paused ? "until: drudge unpause" : "", Tone::attention}},
       {"ledger", result.database.string()}});
}

struct ShowStatus : Paging {
  bool watch = false;
};
BOOST_DESCRIBE_STRUCT(ShowStatus, (Paging), (watch))

// The ledger's writers wake it. What only time changes, such as an agent going quiet, shows within a second.
Overview status(Context& context, const ShowStatus& given) {
  if (!given.watch) return overview(context, given);
  if (!context.caller().redraw) throw Invalid{"--watch works only on the command line"};
  const FileWatch writers;
  writers.watch_release(context.ledger().writers_lock());
  for (;; writers.wait(Deadline{1s})) {
    const Reply frame = reply_with(overview(context, given), render_overview);
    context.caller().redraw(frame.data, frame.render);
  }
}

}  // namespace

void add_status(Commands& commands) {
  commands.push_back(define(
      {"status", "Show what needs you, what is running and what it has cost, in all projects", Effects::reads,
       with_paging({{.key = "watch",
                     .help = "Keep it up to date until Ctrl-C",
                     .aliases = {"-w"},
                     .endless = true}})},
      status, render_overview));
}

}  // namespace drudge
