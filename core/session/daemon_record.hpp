// How other processes see and reach the one scheduler of a ledger. It runs exactly as long as it holds its
// lock.
#pragma once

#include "ledger/ledger.hpp"
#include "util/types.hpp"

namespace drudge {

struct DaemonRecord {
  // 0 in the moment between its start and its being ready.
  int pid = 0;
  // Nothing for `work`, which does not listen.
  std::optional<std::string> url;
  std::string host;
  int port = 0;
  std::string version;
  Instant started_at;
};
BOOST_DESCRIBE_STRUCT(DaemonRecord, (), (pid, url, host, port, version, started_at))

std::optional<DaemonRecord> find_daemon(const Ledger& ledger);

enum class DaemonRequest : char { stop = 's', drain = 'd' };

// Returns when the scheduler has gone. Throws OutsideFailure when the deadline passes first. The ledger is
// not opened, so one that cannot be read is no obstacle. Says whether there was a scheduler.
bool stop_daemon(const fs::path& ledger_file, DaemonRequest request, Deadline deadline);

// The scheduler's own side.
class DaemonSeat {
 public:
  // Throws Conflict when the ledger has a scheduler.
  explicit DaemonSeat(const Ledger& ledger);

  void announce(const DaemonRecord& record) const;
  // Each byte that can be read is a DaemonRequest.
  const Fd& requests() const { return requests_; }

 private:
  FileLock lock_;
  Fd requests_;
};

}  // namespace drudge
