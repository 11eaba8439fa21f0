// How far each notifier has come through the outbox.
#pragma once

#include "ledger/ledger.hpp"
#include "model/notification.hpp"

namespace drudge {

struct Delivery {
  std::string notifier;
  // It is done with every notification up to this one.
  std::int64_t seq = 0;
  // What it asked for when it last had something new to send.
  Strings events;
  // Tries in a row that did not succeed, one that is under way included.
  int failures = 0;
  Instant tried_at;
  std::optional<Instant> retry_at;
  std::string error;
};
BOOST_DESCRIBE_STRUCT(Delivery, (), (notifier, seq, events, failures, tried_at, retry_at, error))

// A blank one for a notifier that has not sent anything.
Delivery delivery_of(const Ledger& ledger, const std::string& notifier);
void save_delivery(Transaction& transaction, const Delivery& delivery);

// What a notifier asks for. Of what was raised before `configured_at`, it gets only what it asked for before.
struct Subscription {
  Strings events;
  Instant configured_at;
  // Anything older is given up.
  Instant oldest;
};

struct Backlog {
  std::int64_t count = 0;
  std::int64_t first_seq = 0;
  Instant last_raised;
};
BOOST_DESCRIBE_STRUCT(Backlog, (), (count, first_seq, last_raised))

Backlog backlog_of(const Ledger& ledger, const Delivery& delivery, const Subscription& subscription);

struct RaisedNotification : Notification {
  Instant created;
};
BOOST_DESCRIBE_STRUCT(RaisedNotification, (Notification), (created))

RaisedNotification get_notification(const Ledger& ledger, std::int64_t seq);
// Whether the same was said of the same Task under `event`, at about the same time.
bool has_twin(const Ledger& ledger, const RaisedNotification& notification, Occasion event);

}  // namespace drudge
