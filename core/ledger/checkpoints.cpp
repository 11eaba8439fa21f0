#include "ledger/checkpoints.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {
namespace {

struct StoredCheckpoint : Checkpoint {
  std::string substance;
};
BOOST_DESCRIBE_STRUCT(StoredCheckpoint, (Checkpoint), (substance))

}  // namespace

bool add_checkpoint(Transaction& transaction, Checkpoint& checkpoint) {
  checkpoint.id = next_number(transaction, "checkpoint");
  checkpoint.created = transaction.time();
  const StoredCheckpoint row{checkpoint, substance_of(checkpoint.evidence)};
  const bool is_repeat =
      rows::number(transaction.ledger(), "SELECT 1 FROM checkpoints WHERE session_id = ? AND substance = ?",
                   row.session_id, row.substance) != 0;
  rows::insert(transaction, "checkpoints", row);
  return is_repeat;
}

std::vector<Checkpoint> checkpoints_of(const Ledger& ledger, const SessionId& session, std::int64_t after,
                                       int limit) {
  return rows::select<Checkpoint>(ledger, "checkpoints WHERE session_id = ? AND id > ? ORDER BY id LIMIT ?",
                                  session, after, limit);
}

std::optional<Checkpoint> last_checkpoint(const Ledger& ledger, const TaskId& task) {
  return rows::select_one<Checkpoint>(ledger, "checkpoints WHERE task_id = ? ORDER BY id DESC LIMIT 1", task);
}

}  // namespace drudge
