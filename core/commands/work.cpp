// work

#include <set>

#include "commands/groups.hpp"
#include "commands/listing.hpp"
#include "commands/logs.hpp"
#include "commands/needs.hpp"
#include "commands/task_view.hpp"
#include "ledger/events.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "scheduler/scheduler.hpp"

namespace drudge {
namespace {

constexpr int most_shown = 20;

struct Work {
  std::optional<std::string> until;
};
BOOST_DESCRIBE_STRUCT(Work, (), (until))

struct Left {
  TaskId id;
  std::string title;
  Status status{};
  std::optional<Phase> phase;
  std::string reason;
  std::optional<std::string> next;
};
BOOST_DESCRIBE_STRUCT(Left, (), (id, title, status, phase, reason, next))

struct Worked {
  SchedulerEnd ended{};
  double seconds = 0;
  bool paused = false;
  bool kept_awake = false;
  // What agents used meanwhile.
  std::int64_t tokens = 0;
  Money cost_usd;
  // Of the Tasks that moved meanwhile: those that are DONE, and those that wait for a person.
  std::vector<TaskId> done;
  std::vector<Left> needs_you;
  // The first few that are still READY.
  std::vector<Left> waiting;
  std::map<std::string, std::int64_t> tasks_by_status;
  Strings warnings;
};
BOOST_DESCRIBE_STRUCT(Worked, (),
                      (ended, seconds, paused, kept_awake, tokens, cost_usd, done, needs_you, waiting,
                       tasks_by_status, warnings))

// The machine stays awake for as long as the pipe is open, which a kill ends too.
class StayAwake {
 public:
  StayAwake() {
    if (!find_program("systemd-inhibit", current_environment())) return;
    inhibitor_ = watch_process(
        spawn({{"systemd-inhibit", "--what=sleep:idle", "--who=drudge", "--why=Agents are at work", "cat"},
               "/",
               current_environment()},
              {pipe_.read.get(), nowhere, nowhere}));
  }

  bool has_held() const { return inhibitor_ && !inhibitor_.is_readable(); }

 private:
  Pipe pipe_;
  Fd inhibitor_;
};

Instant read_until(const std::string& text) {
  const auto moment = parse_moment(text, now());
  if (!moment)
    throw Invalid{fmt::format("--until cannot read \"{}\" as a time", clip(text, 80)),
                  Hint{"write it as 07:30, 2026-10-22 07:30 or 8h"}};
  if (*moment < now() - 1min) throw Invalid{fmt::format("--until {} has passed", local_time(*moment))};
  return *moment;
}

Left left_as(const TaskView& task) {
  return {task.id, task.title, task.status, task.phase, task.reason, task.next};
}

void sum_up(Context& context, std::optional<ProjectId> project, const std::vector<TaskId>& moved,
            Worked& result) {
  const Ledger& ledger = context.ledger();
  for (const TaskId& id : moved) {
    const auto task = find_task(ledger, id);
    if (!task || (project && task->project_id != project)) continue;
    if (task->status == Status::done) result.done.push_back(id);
    if (task->is_open() && task->status > Status::in_progress && !task->is_under_way() &&
        !is_patient(task->phase))
      result.needs_you.push_back(left_as(view_task(context, id)));
  }
  for (const Task& task : oldest_tasks(ledger, project, Status::ready, most_shown))
    result.waiting.push_back(left_as(view_task(context, task.id)));
  for (const Poll& poll : list_polls(ledger)) {
    if (poll.trouble && project.value_or(poll.project_id) == poll.project_id)
      result.warnings.push_back(poll.trouble->message);
  }
  result.tasks_by_status = count_tasks(ledger, project);
  result.paused = is_paused(ledger);
}

Worked work(Context& context, const Work& given) {
  Site& site = context.site();
  // A project that has never been seen becomes known.
  const auto here = context.project_id();
  std::vector<TaskId> moved;
  std::set<TaskId> seen;
  const SchedulerOptions options{
      .only = context.caller().project.empty() ? std::nullopt : here,
      .ends_when_idle = true,
      .until = given.until ? std::optional{read_until(*given.until)} : std::nullopt,
      .observer = [&](const LogLine& line) {
        if (line.task_id && seen.insert(*line.task_id).second) moved.push_back(*line.task_id);
        if (line.level > LogLevel::debug && !line.message.starts_with("the scheduler has"))
          context.caller().progress(describe_log_line(line));
      }};
  const Stopwatch stopwatch;
  const Totals before = usage_totals(site.ledger, options.only);
  Worked result;
  {
    Scheduler scheduler{site, options};
    const StayAwake awake;
    context.caller().on_interrupt(
        "running agents go on, and no others start; to stop them, run: drudge stop --all");
    scheduler.announce({});
    result.ended = scheduler.run();
    result.kept_awake = awake.has_held();
  }
  const Totals after = usage_totals(site.ledger, options.only);
  result.seconds = to_seconds(stopwatch.elapsed());
  result.tokens = after.metered_tokens - before.metered_tokens;
  result.cost_usd = after.cost_usd - before.cost_usd;
  sum_up(context, options.only, moved, result);
  return result;
}

void render_left(Page& page, const std::string& heading, const std::vector<Left>& tasks) {
  if (!tasks.empty()) page.section(heading);
  for (const Left& task : tasks) {
    page.line({{"  " + task.id.text, Tone::strong}, state_cell(task.status, task.phase), task.title});
    page.fields({{"    why", clip(first_line(task.reason), 300)},
                 {"    next", task.status == Status::ready ? "" : task.next.value_or("")}});
  }
}

void render_worked(Page& page, const Worked& result) {
  render_warnings(page, result.warnings);
  if (result.done.empty() && result.needs_you.empty() && result.waiting.empty() &&
      result.ended == SchedulerEnd::idle) {
    return page.line("No task is queued. Queue one with: drudge task add TITLE --queue");
  }
  constexpr std::array endings{"nothing is left that can go on without you", "its time is up",
                               "it was drained", "it was stopped, and running agents go on"};
  const auto time =
      std::max<Duration>(std::chrono::round<std::chrono::seconds>(from_seconds(result.seconds)), 1s);
  page.section(
      fmt::format("Worked for {}; {}.", format_duration(time),
                  result.paused ? "drudge is paused" : endings.at(static_cast<std::size_t>(result.ended))));
  page.fields({{"  done", {ids_in_words(result.done), Tone::good}},
               {"  used", result.tokens == 0 && result.cost_usd == Money{}
                              ? ""
                              : fmt::format("{}, {}", count_of(result.tokens, "token"),
                                            format_money(result.cost_usd))}});
  render_left(page, "Needs you", result.needs_you);
  render_left(page, "Still queued", result.waiting);
}

}  // namespace

void add_work(Commands& commands) {
  commands.push_back(
      define({.name = "work",
              .help = "Work through the queue of every project, until all that is left needs you",
              .effects = Effects::writes,
              .parameters = {{"until", "Start no task after this time, such as 07:30 or 8h"}},
              .local_only = true,
              .needs_sound_settings = true},
             work, render_worked));
}

}  // namespace drudge
