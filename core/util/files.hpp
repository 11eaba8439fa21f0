// Descriptors and whole files. Failures throw, naming the file and the system's reason.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace drudge {

namespace fs = std::filesystem;

class Deadline;

constexpr std::size_t KiB = 1024;
constexpr std::size_t MiB = 1024 * KiB;
// "1 KiB", "32 MiB"
std::string format_size(std::size_t bytes);

// Throws OutsideFailure: "cannot <action>: <what errno says>".
[[noreturn]] void throw_system_error(std::string_view action);

// Owns a descriptor. No child inherits one unless it is handed over.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int number) : number_{number} {}
  Fd(Fd&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Fd() { close(); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void close();
  void make_nonblocking() const;

  // Waits until there is something to read, or nothing more will come. False when the deadline passes first.
  bool wait_readable(Deadline deadline) const;
  bool is_readable() const;
  // Up to 64 KiB. Empty at the end of the file; nothing when a non-blocking descriptor has none yet.
  std::optional<std::string> read_some() const;
  // How many bytes a non-blocking descriptor took; nothing when its reader has gone.
  std::optional<std::size_t> write_some(std::string_view bytes) const;
  void write_all(std::string_view bytes) const;

 private:
  int number_ = -1;
};

struct Pipe {
  Pipe();
  Fd read;
  Fd write;
};

// A file that this makes is for its owner alone.
Fd open_file(const fs::path& path, int flags);
Fd open_for_appending(const fs::path& path);

// Throws Invalid past `limit` bytes, without reading further.
std::string read_all(const Fd& fd, std::string_view name, std::size_t limit);
// Throws NotFound for a missing file.
std::string read_file(const fs::path& path, std::size_t limit = SIZE_MAX);
// A file that a person wrote: see saved_text.
std::string read_text_file(const fs::path& path, std::size_t limit);
// The last `bytes` of a file; empty when it is missing.
std::string read_tail(const fs::path& path, std::size_t bytes);
// Visits the complete lines from `offset` on, and returns the offset after them. A missing file has none.
std::int64_t read_lines(const fs::path& path, std::int64_t offset,
                        const std::function<void(std::string_view)>& visit);

void write_file(const fs::path& path, std::string_view bytes);
// Readers see the old content or the new, also after a power cut.
void replace_file(const fs::path& path, std::string_view bytes);
// Makes the directory, if it is missing, for its owner alone.
void make_private_directory(const fs::path& path);
// Makes a directory of which git sees nothing.
void make_ignored_directory(const fs::path& path);

// Whether a relative path stays inside the directory that it starts from.
bool stays_inside(const fs::path& relative);
// `base / relative` in normal form, with no trailing separator.
fs::path below(const fs::path& base, const fs::path& relative);
// Expands a leading `~`.
fs::path expand_home(const fs::path& path);

// A new directory, removed with all that it holds unless it is kept.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(std::string_view prefix);
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const fs::path& path() const { return path_; }
  void keep() { kept_ = true; }

 private:
  fs::path path_;
  bool kept_ = false;
};

}  // namespace drudge
