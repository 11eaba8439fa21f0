// The append-only log, and named counters.
#pragma once

#include "ledger/ledger.hpp"
#include "model/ids.hpp"
#include "util/json.hpp"

namespace drudge {

struct Event {
  std::int64_t seq = 0;
  std::string type;
  std::optional<TaskId> task_id;
  Instant created;
  RawJson data;
};
BOOST_DESCRIBE_STRUCT(Event, (), (seq, type, task_id, created, data))

void log_event(Transaction& transaction, std::string_view type, const std::optional<TaskId>& task,
               const json::Object& data);
// Oldest first.
std::vector<Event> events_after(const Ledger& ledger, std::int64_t seq, int limit,
                                const std::optional<TaskId>& task = {});

// The `seq` of the Task's newest event; 0 when it has none.
std::int64_t last_event_of(const Ledger& ledger, const TaskId& task);
std::int64_t last_event(const Ledger& ledger);

// Counts from 1, and never gives a number twice.
std::int64_t next_number(Transaction& transaction, std::string_view counter);

// Under either hold, no queued Task starts by itself. A drain lets the Tasks that are under way go to their
// end, and a pause holds back their next agent too.
enum class Hold { none, pause, drain };

Hold current_hold(const Ledger& ledger);
inline bool is_paused(const Ledger& ledger) { return current_hold(ledger) != Hold::none; }
void set_hold(Transaction& transaction, Hold hold, std::string_view actor);

}  // namespace drudge
