// The latches and gauges of harnesses, which all projects share.
#pragma once

#include "ledger/ledger.hpp"
#include "model/latch.hpp"
#include "model/session.hpp"

namespace drudge {

// Also those whose time has passed: they keep their strikes until an agent has worked again.
std::vector<Latch> list_latches(const Ledger& ledger);
// What the Session's end says about its harness: a refusal closes the latch, and finished work removes it.
void update_latch(Transaction& transaction, const Session& session,
                  const std::optional<event::Refusal>& refusal);
void remove_latch(Transaction& transaction, const std::string& harness, std::string_view actor);

std::vector<Gauge> list_gauges(const Ledger& ledger);
void record_gauge(Transaction& transaction, const Gauge& gauge);

}  // namespace drudge
