// Context blobs, stored once for each hash and for as long as a Task has them attached.
#pragma once

#include "ledger/ledger.hpp"
#include "model/packet.hpp"

namespace drudge {

// Attaching a blob again gives it the new source, priority and expiry.
void attach_context(Transaction& transaction, const TaskId& task, const ContextEntry& entry,
                    std::string_view body);
// In the order of packing: the highest priority first, then by hash.
std::vector<ContextEntry> context_of(const Ledger& ledger, const TaskId& task);
// Throws NotFound.
std::string context_body(const Ledger& ledger, const std::string& hash);

}  // namespace drudge
