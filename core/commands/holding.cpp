// pause, unpause, drain, limit list and limit clear
#include "commands/define.hpp"
#include "commands/follow.hpp"
#include "commands/groups.hpp"
#include "commands/rights.hpp"
#include "commands/task_view.hpp"
#include "ledger/events.hpp"
#include "ledger/latches.hpp"
#include "ledger/tasks.hpp"

namespace drudge {
namespace {

struct Held {
  bool paused = false;
  bool draining = false;
  std::vector<TaskId> under_way;
};
BOOST_DESCRIBE_STRUCT(Held, (), (paused, draining, under_way))

std::vector<TaskId> under_way(const Ledger& ledger) {
  std::vector<TaskId> tasks = tasks_in_pipeline(ledger);
  std::ranges::move(tasks_in_phase(ledger, Phase::ci_running), std::back_inserter(tasks));
  return tasks;
}

template <Hold Wanted>
Held hold(Context& context, const NoParameters&) {
  Transaction transaction{context.ledger()};
  // A drain starts the next agents that a pause holds back.
  if (Wanted == Hold::drain && current_hold(context.ledger()) == Hold::pause)
    require_right(context.caller(), Right::safety, "turn a pause into a drain");
  set_hold(transaction, Wanted, context.caller().name);
  transaction.commit();
  return {Wanted != Hold::none, Wanted == Hold::drain, under_way(context.ledger())};
}

struct Drain {
  bool wait = false;
};
BOOST_DESCRIBE_STRUCT(Drain, (), (wait))

Held drain(Context& context, const Drain& given) {
  Held result = hold<Hold::drain>(context, {});
  while (given.wait && !result.under_way.empty()) {
    std::vector<Follower> followers;
    followers.reserve(result.under_way.size());
    for (const TaskId& id : result.under_way) followers.push_back(progress_follower(context, id));
    follow(context, followers);
    // What is still there waits for a forge that does not answer.
    const std::vector<TaskId> followed = std::exchange(result.under_way, under_way(context.ledger()));
    if (followed == result.under_way) break;
  }
  return result;
}

void render_held(Page& page, const Held& result) {
  if (!result.paused) return page.line("Not paused.");
  page.line(fmt::format("{} No queued task starts until: drudge unpause",
                        result.draining ? "Draining." : "Paused."));
  if (result.under_way.empty()) return page.line("Nothing is under way.");
  page.line(fmt::format(
      result.draining ? fmt::runtime("Going on to the end: {}. To wait for that, add --wait.")
                      : fmt::runtime("Still under way: {}. To end their agents too, run: drudge stop --all"),
      ids_in_words(result.under_way)));
}

struct GaugeView : Gauge {
  GaugeLevel level{};
};
BOOST_DESCRIBE_STRUCT(GaugeView, (Gauge), (level))

struct LatchView : Latch {
  // The same as `until`, under the name that refusals and gauges use.
  Instant reset_at;
};
BOOST_DESCRIBE_STRUCT(LatchView, (Latch), (reset_at))

struct VendorLimits {
  std::vector<LatchView> latches;
  std::vector<GaugeView> gauges;
};
BOOST_DESCRIBE_STRUCT(VendorLimits, (), (latches, gauges))

VendorLimits list_limits(Context& context, const NoParameters&) {
  const Ledger& ledger = context.current_site().ledger;
  VendorLimits result;
  for (const Latch& latch : list_latches(ledger)) {
    if (latch.holds(now())) result.latches.push_back({latch, latch.until});
  }
  for (const Gauge& gauge : list_gauges(ledger)) {
    if (gauge.is_current(now())) result.gauges.push_back({gauge, gauge.level()});
  }
  return result;
}

void render_limits(Page& page, const VendorLimits& result) {
  if (result.latches.empty()) page.line("No harness is refused.");
  for (const Latch& latch : result.latches) page.line(Cell{latch.in_words(), Tone::bad});
  if (result.gauges.empty())
    return page.line(Cell{"No agent has reported how much of its limits is used.", Tone::faint});
  constexpr std::array tones{Tone::good, Tone::attention, Tone::bad};
  std::vector<Row> rows;
  rows.reserve(result.gauges.size());
  for (const GaugeView& gauge : result.gauges) {
    rows.push_back(
        {{gauge.harness, Tone::strong},
         gauge.window,
         {fmt::format("{:.0f}%", gauge.used * 100), tones.at(static_cast<std::size_t>(gauge.level))},
         gauge.reset_at ? local_time(*gauge.reset_at) : "",
         local_time(gauge.seen_at)});
  }
  page.table({"HARNESS", "WINDOW", "USED", "RESETS", "AS OF"}, rows);
}

struct Clear {
  std::string harness;
};
BOOST_DESCRIBE_STRUCT(Clear, (), (harness))

struct Cleared {
  Strings cleared;
};
BOOST_DESCRIBE_STRUCT(Cleared, (), (cleared))

Cleared clear_limits(Context& context, const Clear& given) {
  Transaction transaction{context.ledger()};
  Cleared result;
  Strings latched;
  for (const Latch& latch : list_latches(context.ledger())) {
    latched.push_back(latch.harness);
    if (!given.harness.empty() && lower(given.harness) != lower(latch.harness)) continue;
    remove_latch(transaction, latch.harness, context.caller().name);
    result.cleared.push_back(latch.harness);
  }
  if (result.cleared.empty() && !latched.empty()) {
    throw NotFound{fmt::format("{} is not refused", clip(given.harness, 80)),
                   Hint{"these are: " + join(latched, ", ")}};
  }
  transaction.commit();
  return result;
}

void render_cleared(Page& page, const Cleared& result) {
  page.line(result.cleared.empty() ? "No harness is refused."
                                   : fmt::format("Tasks may start on {} again.", join(result.cleared, ", ")));
}

}  // namespace

void add_holding(Commands& commands) {
  commands.push_back(despite_bad_settings(
      define({"pause", "Let running agents finish, and start no others", Effects::writes}, hold<Hold::pause>,
             render_held)));
  commands.push_back(
      despite_bad_settings(define({"drain",
                                   "Take the tasks that are under way to their end, and start no others",
                                   Effects::writes,
                                   {{"wait", "Return when none is under way"}}},
                                  drain, render_held)));
  commands.push_back(despite_bad_settings(needing(
      Right::safety,
      define({"unpause", "End a pause or a drain", Effects::writes}, hold<Hold::none>, render_held))));
  commands.push_back(
      define({"limit list", "Show the vendors' usage gauges, and the harnesses that are refused"},
             list_limits, render_limits));
  commands.push_back(
      needing(Right::safety, define({"limit clear",
                                     "Let tasks start on a refused harness now",
                                     Effects::writes,
                                     {{"harness", "The harness; all by default", Form::optional_argument}}},
                                    clear_limits, render_cleared)));
}

}  // namespace drudge
