// events, replay and failures
#include "commands/audit.hpp"

#include "commands/groups.hpp"
#include "ledger/events.hpp"
#include "ledger/replay.hpp"

namespace drudge {
namespace {

constexpr int events_in_a_page = 500;

struct ListEvents {
  std::int64_t after = 0;
  int limit = events_in_a_page;
  std::optional<TaskId> task;
  bool follow = false;
};
BOOST_DESCRIBE_STRUCT(ListEvents, (), (after, limit, task, follow))

struct EventView : Event {
  std::string created_iso;
};
BOOST_DESCRIBE_STRUCT(EventView, (Event), (created_iso))

struct Events : Paged {
  std::vector<EventView> events;
};
BOOST_DESCRIBE_STRUCT(Events, (Paged), (events))

Row describe(const Event& event) {
  const json::Value data = json::from(event.data);
  Strings parts;
  for (const char* path : {"/changes/status", "/changes/phase", "/kind", "/outcome", "/actor", "/owner",
                           "/changes/title", "/changes/reason", "/summary", "/ref", "/name"}) {
    boost::system::error_code absent;
    const json::Value* value = data.find_pointer(path, absent);
    if (value != nullptr && value->is_string() && !value->get_string().empty())
      parts.push_back(first_line(value->get_string()));
  }
  return {{std::to_string(event.seq), Tone::faint},
          {local_time(event.created), Tone::faint},
          {event.task_id.value_or(TaskId{}).text, Tone::strong},
          {event.type, Tone::active},
          clip(join(parts, ", "), 200)};
}

[[noreturn]] void stream_events(Context& context, ListEvents given) {
  const FileWatch watch;
  watch.watch_release(context.ledger().writers_lock());
  for (;;) {
    const std::vector<Event> events =
        events_after(context.ledger(), given.after, events_in_a_page, given.task);
    for (const Event& event : events) {
      context.caller().stream(json::from(EventView{event, iso(event.created)}).get_object(), describe(event));
      given.after = event.seq;
    }
    if (events.empty()) watch.wait(Deadline{5s});
  }
}

Events list_events(Context& context, const ListEvents& asked) {
  ListEvents given = asked;
  // A removed Task still has its events.
  if (given.task && last_event_of(context.ledger(), *given.task) == 0)
    given.task = context.task_id(given.task->text);
  if (given.follow) stream_events(context, given);
  const Paging paging{given.limit};
  Events result;
  for (const Event& event : events_after(context.ledger(), given.after, paging.rows_wanted(), given.task))
    result.events.push_back({event, iso(event.created)});
  result.cut(result.events, paging, [](const Event& event) { return std::to_string(event.seq); });
  return result;
}

void render_events(Page& page, const Events& result) {
  if (result.events.empty()) return page.line("There are no such events.");
  std::vector<Row> rows;
  std::ranges::transform(result.events, std::back_inserter(rows), describe);
  page.table({"SEQ", "TIME", "TASK", "EVENT", "DETAIL"}, rows);
  result.render_footer(page);
}

struct ReplayTasks {
  TaskId id;
  bool all = false;
};
BOOST_DESCRIBE_STRUCT(ReplayTasks, (), (id, all))

constexpr const char* replay_note = "Replay only reads: it reports a divergence, and repairs nothing.";

struct Replayed : Replay {
  std::string note = replay_note;
};
BOOST_DESCRIBE_STRUCT(Replayed, (Replay), (note))

struct ReplayedAll {
  std::int64_t count = 0;
  std::int64_t event_count = 0;
  bool consistent = true;
  // Each is led by its Task's id.
  Strings divergences;
  std::vector<TaskId> inconsistent;
  std::string note = replay_note;
};
BOOST_DESCRIBE_STRUCT(ReplayedAll, (), (count, event_count, consistent, divergences, inconsistent, note))

void render_divergences(Page& page, const Strings& divergences) {
  if (divergences.empty()) page.line(Cell{"The ledger agrees with its log.", Tone::good});
  for (const std::string& divergence : divergences) page.line({{"diverges:", Tone::bad}, divergence});
}

void render_replayed(Page& page, const Replayed& result) {
  std::vector<Row> rows;
  rows.reserve(result.steps.size());
  for (const ReplayStep& step : result.steps)
    rows.push_back({std::to_string(step.seq),
                    step.event,
                    {step.station, step.moved ? Tone::strong : Tone::faint},
                    step.detail});
  page.table({"SEQ", "EVENT", "STATUS", "DETAIL"}, rows);
  render_divergences(page, result.divergences);
}

Reply replay_tasks(Context& context, const ReplayTasks& given) {
  if (given.all != given.id.empty())
    throw Invalid{"replay needs either a task or --all", Hint{"run: drudge replay --all"}};
  const Ledger& ledger = context.ledger();
  if (!given.all) return reply_with(Replayed{replay(ledger, given.id)}, render_replayed);
  ReplayedAll all;
  const Snapshot snapshot{ledger};
  for (const TaskId& id : tasks_to_replay(ledger)) {
    const Replay one = replay(ledger, id);
    ++all.count;
    all.event_count += one.event_count;
    if (!one.consistent) all.inconsistent.push_back(id);
    for (const std::string& divergence : one.divergences)
      all.divergences.push_back(fmt::format("{}: {}", id, divergence));
  }
  all.consistent = all.inconsistent.empty();
  return reply_with(std::move(all), [](Page& page, const ReplayedAll& result) {
    page.line(fmt::format("Replayed {} of {}.", count_of(result.event_count, "event"),
                          count_of(result.count, "task")));
    render_divergences(page, result.divergences);
  });
}

struct ListFailures : Paging {
  std::optional<std::string> task;
};
BOOST_DESCRIBE_STRUCT(ListFailures, (Paging), (task))

struct FailureView : Failure {
  std::int64_t id = 0;
  std::string created_iso;
};
BOOST_DESCRIBE_STRUCT(FailureView, (Failure), (id, created_iso))

struct TaskFailures : Paged {
  TaskId task_id;
  std::vector<FailureView> failures;
};
BOOST_DESCRIBE_STRUCT(TaskFailures, (Paged), (task_id, failures))

void render_task_failures(Page& page, const TaskFailures& result) {
  if (result.failures.empty()) return page.line(fmt::format("{} has had no failure.", result.task_id));
  std::vector<Row> rows;
  rows.reserve(result.failures.size());
  for (const FailureView& failure : result.failures)
    rows.push_back({local_time(failure.created),
                    failure.fingerprint,
                    {name_of(failure.category), Tone::bad},
                    failure.summary});
  page.table({"TIME", "FINGERPRINT", "CATEGORY", "SUMMARY"}, rows);
  result.render_footer(page);
}

Reply list_failures(Context& context, const ListFailures& given) {
  if (!given.task) return reply_with(page_of_failures(context.ledger(), given), render_failures);
  TaskFailures result;
  result.task_id = context.task_id(*given.task);
  for (const Failure& failure : failures_of(context.ledger(), result.task_id)) {
    result.failures.push_back({failure, std::ssize(result.failures) + 1, iso(failure.created)});
  }
  page_in_memory(result.failures, given, result,
                 [](const FailureView& failure) { return std::to_string(failure.id); });
  return reply_with(std::move(result), render_task_failures);
}

}  // namespace

FailurePage page_of_failures(const Ledger& ledger, const Paging& paging) {
  FailurePage result;
  for (const FailureGroup& group : failure_groups(ledger, paging.after, paging.rows_wanted()))
    result.failures.push_back({group, iso(group.last_seen)});
  result.cut(result.failures, paging, [](const FailureGroup& group) { return group.fingerprint; });
  return result;
}

void render_failures(Page& page, const FailurePage& result) {
  if (result.failures.empty()) return page.line("No failure is recorded.");
  std::vector<Row> rows;
  rows.reserve(result.failures.size());
  for (const FailureGroup& group : result.failures) {
    rows.push_back({group.fingerprint,
                    {name_of(group.category), Tone::bad},
                    std::to_string(group.occurrences),
                    local_time(group.last_seen),
                    group.summary});
  }
  page.table({"FINGERPRINT", "CATEGORY", "TIMES", "LAST SEEN", "SUMMARY"}, rows);
  result.render_footer(page);
}

void add_audit(Commands& commands) {
  commands.push_back(despite_bad_settings(
      define({"events", "List the log of all that has happened, oldest first", Effects::reads,
              with_paging({{"task", "Only this task's"},
                           {.key = "follow",
                            .help = "Keep printing new ones, one a line",
                            .aliases = {"-f"},
                            .endless = true}})},
             list_events, render_events)));
  commands.push_back(
      despite_bad_settings(define({"replay",
                                   "Rebuild a task from the log, and compare that with the ledger",
                                   Effects::reads,
                                   {{"id", "The task", Form::optional_argument}, {"all", "Every task"}}},
                                  replay_tasks)));
  commands.push_back(
      despite_bad_settings(define({"failures", "List why tasks were blocked, grouped by fingerprint",
                                   Effects::reads, with_paging({{"task", "This task's own, one by one"}})},
                                  list_failures)));
}

}  // namespace drudge
