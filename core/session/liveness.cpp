#include "session/liveness.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "util/error.hpp"

namespace drudge {
namespace {

constexpr Duration time_to_stop = 30s;

fs::path lock_of(const Ledger& ledger, const SessionId& session) {
  return ledger.lock_file("session-" + session.text);
}

fs::path fifo_of(const Ledger& ledger, const SessionId& session) {
  return ledger.lock_file("stop-" + session.text);
}

}  // namespace

Lifelines::Lifelines(const Ledger& ledger, const SessionId& session)
    : lock{FileLock::acquire(lock_of(ledger, session))} {
  const fs::path fifo = fifo_of(ledger, session);
  if (mkfifo(fifo.c_str(), 0600) != 0) throw_system_error("make " + fifo.string());
  stop = open_file(fifo, O_RDWR | O_NONBLOCK);
}

bool is_alive(const Ledger& ledger, const SessionId& session) {
  return FileLock::is_held(lock_of(ledger, session));
}

void ask_to_stop(const Ledger& ledger, const SessionId& session) {
  const Fd fifo{open(fifo_of(ledger, session).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)};
  if (fifo) fifo.write_some("\n");
}

void stop_and_wait(const Ledger& ledger, const SessionId& session) {
  const FileWatch watch;
  watch.watch_release(lock_of(ledger, session));
  ask_to_stop(ledger, session);
  for (const Deadline deadline{time_to_stop}; is_alive(ledger, session); watch.wait(Deadline{20ms})) {
    if (deadline.passed()) {
      throw OutsideFailure{fmt::format("the supervisor of the session {} does not stop", session),
                           Hint{"kill its supervisor_pid, then run: drudge reconcile"}};
    }
  }
}

void remove_lifelines(const Ledger& ledger, const SessionId& session) {
  fs::remove(lock_of(ledger, session));
  fs::remove(fifo_of(ledger, session));
}

void end_strays(const SessionId& session) {
  const std::vector<pid_t> left = kill_processes_with_variable(session_variable, session.text);
  if (left.empty()) return;
  throw Conflict{
      fmt::format("the process {} of the earlier session {} is still running", left.front(), session),
      Hint{"end it, then try again"}};
}

}  // namespace drudge
