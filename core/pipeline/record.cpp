#include "pipeline/record.hpp"

#include "ledger/changes.hpp"

namespace drudge {

void record(Ledger& ledger, Task& task, const Changes& changes, std::string_view event,
            json::Object details) {
  Transaction transaction{ledger};
  save_changes(transaction, task.id, changes);
  save_task(transaction, task, event, std::move(details));
  transaction.commit();
}

}  // namespace drudge
