#include "ledger/latches.hpp"

#include "ledger/events.hpp"
#include "ledger/notifications.hpp"
#include "ledger/rows.hpp"

namespace drudge {
namespace {

void announce(Transaction& transaction, const Latch& latch, const TaskId& task) {
  const Occasion occasion =
      latch.kind == RefusalKind::auth ? Occasion::auth_expired : Occasion::harness_limit;
  const std::string next_step =
      latch.needs_person()
          ? fmt::format("Once its login or its credit is in order, run: drudge limit clear {}", latch.harness)
          : "Its tasks keep their work, and go on by themselves.";
  raise(transaction, {occasion, fmt::format("{}:{}:{}", name_of(occasion), latch.harness, iso(latch.since)),
                      fmt::format("{}\n{}", latch.in_words(), next_step), task, latch.harness});
}

}  // namespace

std::vector<Latch> list_latches(const Ledger& ledger) {
  return rows::select<Latch>(ledger, "latches ORDER BY harness");
}

void update_latch(Transaction& transaction, const Session& session,
                  const std::optional<event::Refusal>& refusal) {
  const auto before =
      rows::select_one<Latch>(transaction.ledger(), "latches WHERE harness = ?", session.harness);
  if (refusal) {
    const Latch latch = strike(before, session.harness, *refusal, session.started_at, transaction.time());
    rows::save(transaction, "latches", "harness", latch);
    log_event(transaction, "harness.latched", {}, json::from(latch).get_object());
    announce(transaction, latch, session.task_id);
  } else if (before && session.outcome == Outcome::finished && session.started_at > before->struck_at) {
    remove_latch(transaction, session.harness, session.task_id.text);
  }
}

void remove_latch(Transaction& transaction, const std::string& harness, std::string_view actor) {
  rows::execute(transaction, "DELETE FROM latches WHERE harness = ?", harness);
  log_event(transaction, "harness.unlatched", {}, {{"harness", harness}, {"actor", actor}});
}

std::vector<Gauge> list_gauges(const Ledger& ledger) {
  return rows::select<Gauge>(ledger, "gauges ORDER BY harness, [window]");
}

void record_gauge(Transaction& transaction, const Gauge& gauge) {
  const auto before = rows::select_one<Gauge>(
      transaction.ledger(), "gauges WHERE harness = ? AND [window] = ?", gauge.harness, gauge.window);
  const bool was_current = before && before->is_current(gauge.seen_at);
  // Agents that run side by side report out of order, and a window's use only grows.
  if (was_current && before->reset_at && before->reset_at == gauge.reset_at && before->used >= gauge.used)
    return;
  rows::save(transaction, "gauges", "harness, [window]", gauge);
  // A full gauge comes with a refusal, which has its own notification.
  const bool has_risen = gauge.level() > (was_current ? before->level() : GaugeLevel::ok) && gauge.used < 1;
  if (!has_risen || !gauge.is_current(gauge.seen_at)) return;
  raise(transaction, {Occasion::harness_limit,
                      fmt::format("harness_limit:{}:{}:{}", gauge.harness, gauge.window, iso(gauge.seen_at)),
                      gauge.in_words(),
                      {},
                      gauge.harness});
}

}  // namespace drudge
