#include "session/daemon_record.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/json_codec.hpp"

namespace drudge {
namespace {

constexpr const char* lock_name = "daemon";
constexpr const char* fifo_name = "daemon-requests";

std::optional<DaemonRecord> holder_of(const fs::path& lock) {
  if (!FileLock::is_held(lock)) return std::nullopt;
  const std::string text = read_file(lock);
  return text.ends_with('\n') ? json::decode<DaemonRecord>(text) : DaemonRecord{};
}

FileLock take_seat(const Ledger& ledger) {
  if (auto lock = FileLock::try_acquire(ledger.lock_file(lock_name))) return std::move(*lock);
  throw Conflict{fmt::format("a scheduler is running on this ledger already (pid {})",
                             find_daemon(ledger).value_or(DaemonRecord{}).pid),
                 Hint{"it takes up whatever you queue; to end it, run: drudge daemon stop"}};
}

}  // namespace

std::optional<DaemonRecord> find_daemon(const Ledger& ledger) {
  return holder_of(ledger.lock_file(lock_name));
}

bool stop_daemon(const fs::path& ledger_file, DaemonRequest request, Deadline deadline) {
  const fs::path locks = Ledger::lock_folder(fs::canonical(ledger_file));
  const FileWatch watch;
  watch.watch_release(locks / lock_name);
  std::optional<int> asked;
  // A scheduler that another pid announces is a new one, such as a service manager starts.
  for (auto daemon = holder_of(locks / lock_name); daemon && asked.value_or(daemon->pid) == daemon->pid;
       daemon = holder_of(locks / lock_name)) {
    if (deadline.passed()) {
      throw OutsideFailure{fmt::format("the scheduler (pid {}) does not stop", daemon->pid),
                           Hint{"kill it; its agents go on, and nothing is lost"}};
    }
    if (!asked && daemon->pid != 0) {
      const Fd fifo{open((locks / fifo_name).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)};
      if (fifo && fifo.write_some(std::string(1, static_cast<char>(request)))) asked = daemon->pid;
    }
    watch.wait(Deadline{50ms});
  }
  return asked.has_value();
}

DaemonSeat::DaemonSeat(const Ledger& ledger) : lock_{take_seat(ledger)} {
  const fs::path fifo = ledger.lock_file(fifo_name);
  fs::remove(fifo);
  if (ftruncate(lock_.fd().get(), 0) != 0 || mkfifo(fifo.c_str(), 0600) != 0)
    throw_system_error("make " + fifo.string());
  requests_ = open_file(fifo, O_RDWR | O_NONBLOCK);
}

void DaemonSeat::announce(const DaemonRecord& record) const {
  lock_.fd().write_all(json::encode(record) + "\n");
}

}  // namespace drudge
