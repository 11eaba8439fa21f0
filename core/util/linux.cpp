#include "util/linux.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <map>

#include "util/error.hpp"
#include "util/text.hpp"

namespace drudge {
namespace {

constexpr Duration time_to_die = 5s;

pid_t parse_pid(std::string_view text) {
  pid_t pid = 0;
  std::from_chars(text.data(), text.data() + text.size(), pid);
  return pid;
}

std::vector<pid_t> other_processes() {
  std::vector<pid_t> all;
  for (const auto& entry : fs::directory_iterator{"/proc"}) {
    if (const pid_t pid = parse_pid(entry.path().filename().native()); pid > 0 && pid != getpid()) {
      all.push_back(pid);
    }
  }
  return all;
}

// Empty when the process has gone or is another user's.
std::string read_about(pid_t pid, std::string_view file) {
  const Fd fd{open(fmt::format("/proc/{}/{}", pid, file).c_str(), O_RDONLY | O_CLOEXEC)};
  try {
    return fd ? read_all(fd, file, SIZE_MAX) : "";
  } catch (const Error&) {
    return "";
  }
}

std::vector<pid_t> with_descendants(std::vector<pid_t> family) {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t pid : other_processes()) {
    // "pid (name) state parent ...", where the name may hold anything.
    const std::string stat = read_about(pid, "stat");
    if (const auto name_end = stat.rfind(") "); name_end != std::string::npos) {
      children.emplace(parse_pid(std::string_view{stat}.substr(name_end + 4)), pid);
    }
  }
  for (std::size_t i = 0; i < family.size(); ++i) {
    const auto [first, last] = children.equal_range(family[i]);
    for (auto child = first; child != last; ++child) family.push_back(child->second);
    children.erase(first, last);
  }
  std::erase(family, getpid());
  return family;
}

bool has_living_children() {
  pid_t reaped = 0;
  while ((reaped = waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return reaped == 0;
}

void pause_briefly() { poll(nullptr, 0, 2); }

Fd open_process(pid_t pid) { return Fd{static_cast<int>(syscall(SYS_pidfd_open, pid, 0))}; }

int lock_whole_file(const Fd& fd, int command, struct flock& range) {
  range = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return static_cast<int>(TEMP_FAILURE_RETRY(fcntl(fd.get(), command, &range)));
}

}  // namespace

fs::path own_program() {
  constexpr std::string_view replaced = " (deleted)";
  std::string path = fs::read_symlink("/proc/self/exe");
  if (path.ends_with(replaced)) path.resize(path.size() - replaced.size());
  return path;
}

Fd watch_process(pid_t pid) {
  Fd fd = open_process(pid);
  if (!fd) throw_system_error("watch a process (which needs Linux 5.3)");
  return fd;
}

bool wait_for_end(pid_t pid, Deadline deadline) {
  const Fd process = open_process(pid);
  return !process || process.wait_readable(deadline);
}

Fd memory_file(std::string_view bytes) {
  Fd fd{memfd_create("drudge", MFD_CLOEXEC)};
  if (!fd) throw_system_error("make a file in memory");
  fd.write_all(bytes);
  lseek(fd.get(), 0, SEEK_SET);
  return fd;
}

Fd watch_signals(const std::vector<int>& signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  Fd fd{signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK)};
  if (!fd) throw_system_error("watch signals");
  return fd;
}

std::vector<int> take_signals(const Fd& watched) {
  std::vector<int> signals;
  for (signalfd_siginfo info{}; read(watched.get(), &info, sizeof info) > 0;) {
    signals.push_back(static_cast<int>(info.ssi_signo));
  }
  return signals;
}

Alarm::Alarm() : fd_{timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK)} {
  if (!fd_) throw_system_error("make a timer");
}

void Alarm::set(std::optional<Instant> moment) const {
  const std::int64_t milliseconds = moment.value_or(Instant{}).time_since_epoch().count();
  const itimerspec when{.it_value = {milliseconds / 1000, milliseconds % 1000 * 1'000'000}};
  if (timerfd_settime(fd_.get(), TFD_TIMER_ABSTIME, &when, nullptr) != 0) throw_system_error("set a timer");
}

void release_free_memory() { malloc_trim(0); }

void become_subreaper() {
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) throw_system_error("become a subreaper");
}

void end_descendants(Duration grace) {
  if (!has_living_children()) return;
  for (const pid_t pid : with_descendants({getpid()})) kill(pid, SIGTERM);
  for (const Deadline polite{grace}; has_living_children() && !polite.passed();) pause_briefly();
  for (const Deadline firm{time_to_die}; has_living_children() && !firm.passed(); pause_briefly()) {
    for (const pid_t pid : with_descendants({getpid()})) kill(pid, SIGKILL);
  }
}

std::vector<std::string> variables_of(pid_t pid) { return split(read_about(pid, "environ"), '\0'); }

std::vector<pid_t> processes_with_variable(std::string_view name, std::string_view value) {
  const std::string entry = fmt::format("{2}{0}={1}{2}", name, value, '\0');
  std::vector<pid_t> found = other_processes();
  std::erase_if(found, [&](pid_t pid) { return !contains('\0' + read_about(pid, "environ"), entry); });
  return found;
}

std::vector<pid_t> kill_processes_with_variable(std::string_view name, std::string_view value) {
  for (const Deadline deadline{time_to_die};; pause_briefly()) {
    std::vector<pid_t> found = processes_with_variable(name, value);
    if (found.empty() || deadline.passed()) return found;
    const std::vector<pid_t> family = with_descendants(std::move(found));
    for (const pid_t pid : family) kill(pid, SIGKILL);
    // A dying process stops showing its variables before it lets go of its files and locks.
    for (const pid_t pid : family) wait_for_end(pid, deadline);
  }
}

FileLock FileLock::acquire(const fs::path& path) {
  Fd fd = open_file(path, O_RDWR | O_CREAT);
  struct flock range{};
  if (lock_whole_file(fd, F_OFD_SETLKW, range) != 0) throw_system_error("lock " + path.string());
  return FileLock{std::move(fd)};
}

std::optional<FileLock> FileLock::try_acquire(const fs::path& path) {
  Fd fd = open_file(path, O_RDWR | O_CREAT);
  struct flock range{};
  if (lock_whole_file(fd, F_OFD_SETLK, range) == 0) return FileLock{std::move(fd)};
  if (errno != EAGAIN) throw_system_error("lock " + path.string());
  return std::nullopt;
}

bool FileLock::is_held(const fs::path& path) {
  const Fd fd{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!fd && errno == ENOENT) return false;
  struct flock range{};
  if (!fd || lock_whole_file(fd, F_OFD_GETLK, range) != 0)
    throw_system_error("test the lock " + path.string());
  return range.l_type != F_UNLCK;
}

// With no inotify instance to be had, each wait simply lasts until its deadline.
FileWatch::FileWatch() : fd_{inotify_init1(IN_CLOEXEC | IN_NONBLOCK)} {}

int FileWatch::watch_writes(const fs::path& directory) const {
  return inotify_add_watch(fd_.get(), directory.c_str(), IN_MODIFY | IN_MOVED_TO);
}

int FileWatch::watch_release(const fs::path& lock) const {
  return inotify_add_watch(fd_.get(), lock.c_str(), IN_CLOSE_WRITE);
}

void FileWatch::forget(int watch) const { inotify_rm_watch(fd_.get(), watch); }

void FileWatch::wait(Deadline deadline) const {
  pollfd watched{fd_.get(), POLLIN, 0};
  if (poll(&watched, 1, deadline.milliseconds_left()) <= 0) return;
  while (fd_.read_some()) {
  }
}

bool FileWatch::watch_saves(const fs::path& directory) const {
  if (!fs::is_directory(directory)) return false;
  if (inotify_add_watch(fd_.get(), directory.c_str(), IN_CLOSE_WRITE | IN_MOVE | IN_DELETE) >= 0) return true;
  throw OutsideFailure{fmt::format("cannot watch {} for changes", directory.string()),
                       Hint{"raise fs.inotify.max_user_instances and max_user_watches with sysctl"}};
}

Strings FileWatch::take_names() const {
  Strings names;
  while (const auto bytes = fd_.read_some()) {
    for (std::string_view rest = *bytes; !rest.empty();) {
      inotify_event header{};
      std::memcpy(&header, rest.data(), sizeof header);
      const std::string_view padded = rest.substr(sizeof header, header.len);
      names.emplace_back(padded.substr(0, padded.find('\0')));
      rest.remove_prefix(sizeof header + header.len);
    }
  }
  return names;
}

}  // namespace drudge
