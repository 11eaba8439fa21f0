#include "session/daemon_record.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/json_codec.hpp"

namespace drudge {
namespace {

fs::path lock_of(const Ledger& ledger) { return ledger.lock_file("daemon"); }
fs::path fifo_of(const Ledger& ledger) { return ledger.lock_file("daemon-requests"); }

FileLock take_seat(const Ledger& ledger) {
  if (auto lock = FileLock::try_acquire(lock_of(ledger))) return std::move(*lock);
  throw Conflict{fmt::format("a scheduler is running on this ledger already (pid {})",
                             find_daemon(ledger).value_or(DaemonRecord{}).pid),
                 Hint{"it takes up whatever you queue; to end it, run: drudge daemon stop"}};
}

}  // namespace

std::optional<DaemonRecord> find_daemon(const Ledger& ledger) {
  if (!FileLock::is_held(lock_of(ledger))) return std::nullopt;
  const std::string text = read_file(lock_of(ledger));
  return text.ends_with('\n') ? json::decode<DaemonRecord>(text) : DaemonRecord{};
}

void stop_daemon(const Ledger& ledger, DaemonRequest request, Deadline deadline) {
  const FileWatch watch;
  watch.watch_release(lock_of(ledger));
  std::optional<int> asked;
  // A scheduler that another pid announces is a new one, such as a service manager starts.
  for (auto daemon = find_daemon(ledger); daemon && asked.value_or(daemon->pid) == daemon->pid;
       daemon = find_daemon(ledger)) {
    if (deadline.passed()) {
      throw OutsideFailure{fmt::format("the scheduler (pid {}) does not stop", daemon->pid),
                           Hint{"kill it; its agents go on, and nothing is lost"}};
    }
    if (!asked && daemon->pid != 0) {
      const Fd fifo{open(fifo_of(ledger).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)};
      if (fifo && fifo.write_some(std::string(1, static_cast<char>(request)))) asked = daemon->pid;
    }
    watch.wait(Deadline{50ms});
  }
}

DaemonSeat::DaemonSeat(const Ledger& ledger) : lock_{take_seat(ledger)} {
  const fs::path fifo = fifo_of(ledger);
  fs::remove(fifo);
  if (ftruncate(lock_.fd().get(), 0) != 0 || mkfifo(fifo.c_str(), 0600) != 0)
    throw_system_error("make " + fifo.string());
  requests_ = open_file(fifo, O_RDWR | O_NONBLOCK);
}

void DaemonSeat::announce(const DaemonRecord& record) const {
  lock_.fd().write_all(json::encode(record) + "\n");
}

}  // namespace drudge
