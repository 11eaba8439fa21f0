// Why Tasks were blocked, one by one and grouped by fingerprint.
#pragma once

#include "ledger/ledger.hpp"
#include "model/progress.hpp"

namespace drudge {

struct FailureGroup {
  std::string fingerprint;
  Phase category = Phase::failed;
  std::string summary;
  std::int64_t occurrences = 0;
  Instant last_seen;
};
BOOST_DESCRIBE_STRUCT(FailureGroup, (), (fingerprint, category, summary, occurrences, last_seen))

// Fills in the fingerprint and the time, and logs it.
void record_failure(Transaction& transaction, Failure failure);
// Oldest first.
std::vector<Failure> failures_of(const Ledger& ledger, const TaskId& task);
// The most recently seen first. `after` is a fingerprint.
std::vector<FailureGroup> failure_groups(const Ledger& ledger, const std::optional<std::string>& after,
                                         int limit);

}  // namespace drudge
