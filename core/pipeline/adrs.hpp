// The queue of architecture decision records, and the gate that keeps a Task unmerged until they are
// approved.
#pragma once

#include "ledger/adrs.hpp"
#include "session/site.hpp"

namespace drudge {

// Makes the queue hold just the records that the work now adds. Returns why the gate holds the Task back;
// empty when it does not.
std::string review_adrs(Site& site, const Project& project, const Task& task, const Changes& changes);
// For a record that was rejected while the Task was at work or blocked. False when there is none.
bool send_back_for_adrs(Ledger& ledger, const Settings& settings, Task& task);
// Throws Conflict while the gate holds the Task back.
void check_adr_gate(Site& site, const Task& task, const Changes& changes);

// Under the gate, the last approval lets the Task go on, and a rejection sends it back to its agent.
void decide_adr(Site& site, std::int64_t id, AdrState verdict, const std::string& actor,
                const std::string& reason);

}  // namespace drudge
