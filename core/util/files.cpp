#include "util/files.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "util/time.hpp"

namespace drudge {

std::string format_size(std::size_t bytes) {
  if (bytes >= KiB * MiB && bytes % (KiB * MiB) == 0) return fmt::format("{} GiB", bytes / (KiB * MiB));
  if (bytes >= MiB) return fmt::format("{} MiB", bytes / MiB);
  return bytes >= KiB ? fmt::format("{} KiB", bytes / KiB) : fmt::format("{} bytes", bytes);
}

void throw_system_error(std::string_view action) {
  const int code = errno;
  throw OutsideFailure{fmt::format("cannot {}: {}", action, std::strerror(code))};
}

void Fd::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

void Fd::make_nonblocking() const { fcntl(number_, F_SETFL, fcntl(number_, F_GETFL) | O_NONBLOCK); }

bool Fd::wait_readable(Deadline deadline) const {
  pollfd watched{number_, POLLIN, 0};
  return TEMP_FAILURE_RETRY(poll(&watched, 1, deadline.milliseconds_left())) > 0;
}

bool Fd::is_readable() const {
  pollfd watched{number_, POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

std::optional<std::string> Fd::read_some() const {
  std::array<char, 64 * KiB> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(number_, buffer.data(), buffer.size()));
  if (count >= 0) return std::string{buffer.data(), static_cast<std::size_t>(count)};
  if (errno != EAGAIN) throw_system_error("read");
  return std::nullopt;
}

std::optional<std::size_t> Fd::write_some(std::string_view bytes) const {
  const ssize_t count = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
  if (count >= 0) return count;
  return errno == EAGAIN ? std::optional<std::size_t>{0} : std::nullopt;
}

void Fd::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto count = write_some(bytes);
    if (!count) throw_system_error("write");
    bytes.remove_prefix(*count);
  }
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("make a pipe");
  read = Fd{ends[0]};
  write = Fd{ends[1]};
}

Fd open_file(const fs::path& path, int flags) {
  Fd fd{::open(path.c_str(), flags | O_CLOEXEC, 0600)};
  if (!fd) throw_system_error("open " + path.string());
  return fd;
}

Fd open_for_appending(const fs::path& path) { return open_file(path, O_WRONLY | O_CREAT | O_APPEND); }

std::string read_all(const Fd& fd, std::string_view name, std::size_t limit) {
  std::string bytes;
  for (auto piece = fd.read_some(); piece && !piece->empty(); piece = fd.read_some()) {
    bytes += *piece;
    if (bytes.size() > limit) {
      throw Invalid{fmt::format("cannot read {}: it is over the limit of {}", name, format_size(limit)),
                    Hint{"shorten it"}};
    }
  }
  return bytes;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const auto status = fs::status(path);
  if (!fs::exists(status)) {
    throw NotFound{fmt::format("cannot read {}: there is no such file", path.string()),
                   Hint{"check the path"}};
  }
  if (fs::is_directory(status))
    throw Invalid{fmt::format("cannot read {}: it is a directory", path.string())};
  return read_all(open_file(path, O_RDONLY), path.native(), limit);
}

std::string read_text_file(const fs::path& path, std::size_t limit) {
  return saved_text(read_file(path, limit), path.native());
}

std::string read_tail(const fs::path& path, std::size_t bytes) {
  if (!fs::exists(path)) return {};
  const Fd fd = open_file(path, O_RDONLY);
  lseek(fd.get(), -static_cast<off_t>(std::min<std::uintmax_t>(bytes, fs::file_size(path))), SEEK_END);
  return read_all(fd, path.native(), SIZE_MAX);
}

std::int64_t read_lines(const fs::path& path, std::int64_t offset,
                        const std::function<void(std::string_view)>& visit) {
  if (!fs::exists(path)) return offset;
  const Fd fd = open_file(path, O_RDONLY);
  lseek(fd.get(), offset, SEEK_SET);
  std::string pending;
  for (auto piece = fd.read_some(); piece && !piece->empty(); piece = fd.read_some()) {
    std::size_t start = 0;
    const std::size_t searched = pending.size();
    pending += *piece;
    for (auto end = pending.find('\n', searched); end != std::string::npos; end = pending.find('\n', start)) {
      visit(std::string_view{pending}.substr(start, end - start));
      start = end + 1;
    }
    pending.erase(0, start);
    offset += static_cast<std::int64_t>(start);
  }
  return offset;
}

void write_file(const fs::path& path, std::string_view bytes) {
  const Fd fd{::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
  if (!fd) throw_system_error("write " + path.string());
  fd.write_all(bytes);
}

void replace_file(const fs::path& path, std::string_view bytes) {
  const fs::path draft = fmt::format("{}.{}.tmp", path.string(), getpid());
  try {
    write_file(draft, bytes);
    if (fsync(open_file(draft, O_RDONLY).get()) != 0) throw_system_error("write " + path.string());
    if (fs::exists(path)) fs::permissions(draft, fs::status(path).permissions());
    fs::rename(draft, path);
  } catch (const std::exception&) {
    unlink(draft.c_str());
    throw;
  }
}

void make_private_directory(const fs::path& path) {
  if (fs::is_directory(path)) return;
  std::error_code reported_below;
  fs::create_directories(path.parent_path(), reported_below);
  if (mkdir(path.c_str(), 0700) != 0 && !fs::is_directory(path)) throw_system_error("make " + path.string());
}

void make_ignored_directory(const fs::path& path) {
  const fs::path rule = path / ".gitignore";
  if (fs::is_regular_file(fs::symlink_status(rule)) && fs::file_size(rule) > 0) return;
  fs::create_directories(path);
  fs::remove(rule);
  write_file(rule, "*\n");
}

bool stays_inside(const fs::path& relative) {
  return !relative.empty() && relative.is_relative() && *relative.lexically_normal().begin() != "..";
}

fs::path below(const fs::path& base, const fs::path& relative) {
  const fs::path joined = (base / relative).lexically_normal();
  return joined.has_filename() ? joined : joined.parent_path();
}

fs::path expand_home(const fs::path& path) {
  if (path.empty() || *path.begin() != "~") return path;
  const auto home = variable("HOME");
  if (!home) throw Invalid{fmt::format("cannot find {}: HOME is not set", path.string()), Hint{"set HOME"}};
  return below(*home, path.lexically_relative("~"));
}

TemporaryDirectory::TemporaryDirectory(std::string_view prefix) {
  std::string name = fs::canonical(fs::temp_directory_path()) / fmt::format("{}-XXXXXX", prefix);
  if (mkdtemp(name.data()) == nullptr) throw_system_error("make " + name);
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  if (!kept_) fs::remove_all(path_, ignored);
}

}  // namespace drudge
