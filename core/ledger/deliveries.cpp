#include "ledger/deliveries.hpp"

#include "ledger/rows.hpp"

namespace drudge {

Delivery delivery_of(const Ledger& ledger, const std::string& notifier) {
  return rows::select_one<Delivery>(ledger, "deliveries WHERE notifier = ?", notifier)
      .value_or(Delivery{notifier});
}

void save_delivery(Transaction& transaction, const Delivery& delivery) {
  rows::save(transaction, "deliveries", "notifier", delivery);
}

Backlog backlog_of(const Ledger& ledger, const Delivery& delivery, const Subscription& subscription) {
  const auto is_among = [](std::string_view events) {
    return fmt::format(
        "EXISTS (SELECT 1 FROM json_each({}) WHERE value IN (event, iif(event = 'harness_limit', "
        "lower(harness) || '_limit', event)))",
        events);
  };
  return rows::read_rows<Backlog>(
             rows::prepare(ledger,
                           fmt::format("SELECT count(*), min(seq), max(created) FROM notifications INDEXED "
                                       "BY notifications_by_time "
                                       "WHERE created >= ?1 AND seq > ?2 AND {} AND (created >= ?4 OR {})",
                                       is_among("?3"), is_among("?5")),
                           subscription.oldest, delivery.seq, subscription.events, subscription.configured_at,
                           delivery.events))
      .at(0);
}

RaisedNotification get_notification(const Ledger& ledger, std::int64_t seq) {
  return rows::select<RaisedNotification>(ledger, "notifications WHERE seq = ?", seq).at(0);
}

bool has_twin(const Ledger& ledger, const RaisedNotification& notification, Occasion event) {
  return rows::number(ledger,
                      "SELECT 1 FROM notifications WHERE created BETWEEN ? AND ? AND event = ? AND task_id "
                      "IS ? AND text = ?",
                      Instant{notification.created - 5s}, Instant{notification.created + 5s}, event,
                      notification.task_id, notification.text) != 0;
}

}  // namespace drudge
