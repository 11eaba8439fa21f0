// Work that came up during a Task and lies outside it. Each piece becomes a Task in INBOX, once.
#pragma once

#include "ledger/ledger.hpp"
#include "model/task.hpp"

namespace drudge {

void add_follow_up(Transaction& transaction, const Task& origin, const std::string& title,
                   const std::string& description);
// One for each item of an agent's FOLLOWUPS.md.
void add_follow_ups(Transaction& transaction, const Task& origin, const std::string& markdown);

}  // namespace drudge
