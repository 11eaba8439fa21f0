// The outbox. A notification is written with the change that caused it, and sent later.
#pragma once

#include "ledger/ledger.hpp"
#include "model/notification.hpp"

namespace drudge {

// Masks the secrets in its text.
void raise(Transaction& transaction, Notification notification);
// Grows with each one that is raised.
std::int64_t last_notification(const Ledger& ledger);
bool was_raised(const Ledger& ledger, std::string_view key);

}  // namespace drudge
