// Sends the outbox: at least once, and in order for each notifier. Each has a detached sender of its own, so
// a receiver that is dead or hangs delays nothing else.
#pragma once

#include "config/notify.hpp"
#include "ledger/deliveries.hpp"
#include "session/site.hpp"

namespace drudge {

// Starts a sender for each notifier that has none, and has something due now or in a moment. It never throws,
// waits, loads a plugin or writes to the ledger. A caller that lives on reaps these children.
void deliver_soon(Site& site, const Settings& machine);

// When deliver_soon should next be called, which is never in the past. Nothing when no notification waits.
std::optional<Instant> next_delivery(const Ledger& ledger, const Settings& machine);

// The sender, `drudge internal notify LEDGER NOTIFIER`. It waits out the first few retries itself, so that a
// short outage loses nothing when there is no daemon.
void deliver(Site& site, const std::string& notifier);

struct NotifierQueue {
  Delivery delivery;
  Backlog backlog;
  Instant configured_at;
  // Nothing when no notification waits.
  std::optional<Instant> due;
};

NotifierQueue queue_of(const Ledger& ledger, const fs::path& home, const NotifyTable& table);

}  // namespace drudge
