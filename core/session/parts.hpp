// A split's parts become child Tasks, on which their parent then depends.
#pragma once

#include "ledger/ledger.hpp"
#include "model/answers.hpp"

namespace drudge {

// The description's open checkboxes, in an order in which they can be done; none when there are fewer than
// two.
Split split_by_checklist(const Task& task);

// Adds the Tasks, and gives the pass its answer with their ids. The caller saves the parent and the pass.
void add_parts(Transaction& transaction, Task& parent, Split split, Pass& pass);

}  // namespace drudge
