// Gathers from the ledger what a worker is told, within a budget of bytes.
#pragma once

#include "config/settings.hpp"
#include "ledger/ledger.hpp"
#include "model/packet.hpp"

namespace drudge {

struct Packed {
  Packet packet;
  std::vector<Omission> omitted;
  // Empty from `pack`.
  std::string prompt;
};

// Throws Conflict when the packet is too large even with no context.
Packed pack(const Ledger& ledger, const Task& task, std::int64_t max_bytes);
// With an outside worker's prompt. That and the packet each stay within the budget, so no blob counts twice.
// Throws Invalid when either is too large even with no context.
Packed expand(const Ledger& ledger, const Task& task, std::int64_t max_bytes);

// For an agent that drudge launches. Only its context is bounded.
Briefing brief_agent(const Ledger& ledger, const Task& task, const Limits& limits);

}  // namespace drudge
