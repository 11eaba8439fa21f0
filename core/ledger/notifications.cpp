#include "ledger/notifications.hpp"

#include "ledger/rows.hpp"
#include "util/secrets.hpp"

namespace drudge {

void raise(Transaction& transaction, Notification notification) {
  constexpr std::size_t longest_text = 2 * KiB;
  notification.text = clip(mask_secrets(notification.text), longest_text);
  rows::execute(
      transaction,
      "INSERT INTO notifications (created, event, key, text, task_id, harness) VALUES (?, ?, ?, ?, ?, ?) "
      "ON CONFLICT DO NOTHING",
      transaction.time(), notification.event, notification.key, notification.text, notification.task_id,
      notification.harness);
}

bool was_raised(const Ledger& ledger, std::string_view key) {
  return rows::number(ledger, "SELECT 1 FROM notifications WHERE key = ?", key) != 0;
}

std::int64_t last_notification(const Ledger& ledger) {
  return rows::number(ledger, "SELECT max(seq) FROM notifications");
}

}  // namespace drudge
