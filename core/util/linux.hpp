// What only Linux offers. A port to another system replaces this file's implementation.
#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "util/files.hpp"
#include "util/text.hpp"
#include "util/time.hpp"

namespace drudge {

// The path of the running program, which stays right after an upgrade replaces the file.
fs::path own_program();
// Becomes readable when the process ends.
Fd watch_process(pid_t pid);
// Waits until any process has ended and closed its files. False when the deadline passes first.
bool wait_for_end(pid_t pid, Deadline deadline);
// Blocks the signals; the descriptor becomes readable when one arrives.
Fd watch_signals(const std::vector<int>& signals);
// Takes every pending signal from a descriptor of watch_signals.
std::vector<int> take_signals(const Fd& watched);
// Becomes readable at a moment of the wall clock, also if the machine slept through it.
class Alarm {
 public:
  Alarm();
  // Replaces the earlier moment.
  void set(std::optional<Instant> moment) const;
  const Fd& fd() const { return fd_; }

 private:
  Fd fd_;
};
// A file with no name, in memory, that holds the bytes and is ready to be read.
Fd memory_file(std::string_view bytes);
// Gives freed memory back to the system.
void release_free_memory();

// Orphans below this process become its children, so none can leave its tree.
void become_subreaper();
// Ends and reaps every descendant of a subreaper: SIGTERM, and SIGKILL after `grace`.
void end_descendants(Duration grace);
// The variables that a process started with, each as NAME=VALUE. None if it may not be looked at.
std::vector<std::string> variables_of(pid_t pid);
// Other processes that started with this variable at this value.
std::vector<pid_t> processes_with_variable(std::string_view name, std::string_view value);
// Kills those processes and their descendants, and returns any that are left after a few seconds.
std::vector<pid_t> kill_processes_with_variable(std::string_view name, std::string_view value);

// An exclusive lock on a file, held until every copy of its descriptor is closed, as it is by a process's
// death.
class FileLock {
 public:
  static FileLock acquire(const fs::path& path);
  static std::optional<FileLock> try_acquire(const fs::path& path);
  // Looks without taking, so it never makes a try_acquire fail.
  static bool is_held(const fs::path& path);

  const Fd& fd() const { return fd_; }

 private:
  explicit FileLock(Fd fd) : fd_{std::move(fd)} {}
  Fd fd_;
};

// Wakes a waiter when files change. A waiter looks again after each wait, whatever ended it.
class FileWatch {
 public:
  FileWatch();
  // A write to any file in the directory. Both return the watch's number, which is negative if there is none.
  int watch_writes(const fs::path& directory) const;
  // The release of a FileLock on this file.
  int watch_release(const fs::path& lock) const;
  void forget(int watch) const;
  void wait(Deadline deadline) const;

  // For a caller with a loop of its own. In the directory: the closing of a file that was open for writing,
  // as at the release of a FileLock, and a file that is moved or removed. Returns false if there is no such
  // directory, and throws when the system has no watch left.
  bool watch_saves(const fs::path& directory) const;
  const Fd& fd() const { return fd_; }
  // The names of the files that have changed. An empty one says that some were lost.
  Strings take_names() const;

 private:
  Fd fd_;
};

}  // namespace drudge
