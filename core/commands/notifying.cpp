// notify test and notify list
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "pipeline/notifiers.hpp"
#include "pipeline/notify.hpp"
#include "util/crypto.hpp"

namespace drudge {
namespace {

struct NotifierView {
  std::string plugin;
  // The file and line of its table.
  std::string origin;
  std::optional<std::string> error;
};
BOOST_DESCRIBE_STRUCT(NotifierView, (), (plugin, origin, error))

struct Trial : NotifierView {
  bool sent = false;
};
BOOST_DESCRIBE_STRUCT(Trial, (NotifierView), (sent))

struct Trials {
  std::vector<Trial> notifiers;
  int sent = 0;
  int failed = 0;

  int exit_code() const { return failed > 0 ? 3 : 0; }
};
BOOST_DESCRIBE_STRUCT(Trials, (), (notifiers, sent, failed))

std::string how_to_add(const fs::path& home) {
  return fmt::format("add a [[notify]] table to {}, such as one with plugin = \"desktop\"",
                     machine_settings_file(home).string());
}

Trials test(Context& context, const NoParameters&) {
  const Settings& settings = context.settings();
  if (settings.notify.empty()) throw Invalid{"no notifier is set up", Hint{how_to_add(context.home())}};
  check_notifiers(context.home(), settings);
  const Message message{{.event = Occasion::test,
                         .key = "test:" + random_hex(16),
                         .text = "This is a test from drudge\nNotifications reach you here."},
                        now()};
  Trials result;
  for (const NotifyTable& table : notify_tables(settings)) {
    Trial trial{{table.plugin, settings.origins.at(table.key)}};
    context.caller().progress({{fmt::format("Sending by {}", table.plugin), Tone::faint}});
    try {
      choose_notifier(context.home(), settings, table).send(message, table.timeout);
      trial.sent = true;
    } catch (const OutsideFailure& failure) {
      trial.error = failure.full_text();
    }
    ++(trial.sent ? result.sent : result.failed);
    result.notifiers.push_back(std::move(trial));
  }
  return result;
}

void render_trials(Page& page, const Trials& result) {
  for (const Trial& trial : result.notifiers) {
    page.line({trial.sent ? Cell{"sent  ", Tone::good} : Cell{"failed", Tone::bad},
               {trial.plugin, Tone::strong},
               {trial.origin, Tone::faint}});
    if (trial.error) page.line("       " + *trial.error);
  }
}

struct QueueView : NotifierView {
  Strings events;
  std::int64_t waiting = 0;
  int failures = 0;
  std::optional<Instant> next_try;
};
BOOST_DESCRIBE_STRUCT(QueueView, (NotifierView), (events, waiting, failures, next_try))

struct Queues {
  std::vector<QueueView> notifiers;
  // For the text only.
  std::string advice;
};
BOOST_DESCRIBE_STRUCT(Queues, (), (notifiers))

Queues list(Context& context, const NoParameters&) {
  const Settings& machine = context.machine_settings();
  Queues result{.advice = how_to_add(context.home())};
  for (const NotifyTable& table : notify_tables(machine)) {
    const NotifierQueue queue = queue_of(context.ledger(), context.home(), table);
    const std::string& error = queue.delivery.error;
    result.notifiers.push_back(
        {{table.plugin, machine.origins.at(table.key), error.empty() ? std::nullopt : std::optional{error}},
         table.events,
         queue.backlog.count,
         error.empty() ? 0 : queue.delivery.failures,
         queue.due});
  }
  return result;
}

void render_queues(Page& page, const Queues& result) {
  if (result.notifiers.empty()) page.line("No notifier is set up: " + result.advice);
  for (const QueueView& queue : result.notifiers) {
    page.section(queue.plugin);
    page.fields({{"set in", queue.origin},
                 {"events", queue.events == names_of<Occasion>() ? "all"
                            : queue.events.empty()               ? "none"
                                                                 : join(queue.events, ", ")},
                 {"waiting", std::to_string(queue.waiting)},
                 {"last error", {queue.error.value_or(""), Tone::bad}},
                 {"next try", queue.next_try ? local_time(*queue.next_try) : ""}});
  }
}

}  // namespace

void add_notifying(Commands& commands) {
  commands.push_back(define({"notify test", "Send a test notification to each notifier now", Effects::writes},
                            test, render_trials));
  commands.push_back(
      define({"notify list", "List the notifiers, with what waits for each and its last error"}, list,
             render_queues));
}

}  // namespace drudge
