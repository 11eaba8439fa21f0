#include "relay/mirror.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace drudge::relay {
namespace {
using namespace std::chrono_literals;

constexpr int deepest = 16;
constexpr std::size_t piece_size = 1 << 20;
// What one link may add to the receiver's disk.
constexpr std::size_t most_growth = 1 << 30;
constexpr std::size_t most_files = 100'000;

bool is_plain_name(std::string_view name) { return !name.empty() && name != "." && name != ".."; }

// A file is begun under another name, so that its readers never find it empty.
int open_piece(int folder, const std::string& name, off_t offset, mode_t mode) {
  constexpr int flags = O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  if (offset > 0) return openat(folder, name.c_str(), flags);
  unlinkat(folder, name.c_str(), 0);
  return openat(folder, name.c_str(), flags | O_CREAT | O_EXCL, mode);
}

bool write_piece(const std::string& path, off_t offset, mode_t mode, std::string_view bytes,
                 struct stat& status) {
  const std::size_t slash = path.rfind('/');
  const std::string name = path.substr(slash + 1);
  const std::string draft = offset > 0 ? name : ".drudge-" + std::to_string(getpid());
  const int folder = is_plain_name(name) ? open_folder(path.substr(0, slash)) : -1;
  if (folder < 0) return false;
  const int file = open_piece(folder, draft, offset, mode);
  const bool is_written =
      fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size >= offset &&
      pwrite(file, bytes.data(), bytes.size(), offset) == static_cast<ssize_t>(bytes.size()) &&
      fstat(file, &status) == 0 && renameat(folder, draft.c_str(), folder, name.c_str()) == 0;
  close(file);
  close(folder);
  return is_written;
}

}  // namespace

std::optional<Direction> direction_named(std::string_view name) {
  if (name == "send") return {{Sends::everything, Sends::nothing}};
  if (name == "fetch") return {{Sends::nothing, Sends::everything}};
  if (name == "watch") return {{Sends::nothing, Sends::changes}};
  if (name == "share") return {{Sends::everything, Sends::changes}};
  return std::nullopt;
}

int open_folder(std::string_view path) {
  int folder = open("/", O_PATH | O_CLOEXEC);
  while (path.starts_with('/') && folder >= 0) {
    const std::string name{path.substr(1, path.find('/', 1) - 1)};
    path.remove_prefix(name.size() + 1);
    mkdirat(folder, name.c_str(), S_IRWXU);
    const int inner = is_plain_name(name)
                          ? openat(folder, name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                          : -1;
    close(folder);
    folder = inner;
  }
  return folder;
}

Mirrors::Version Mirrors::version_of(const struct stat& status) {
  return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

void Mirrors::add(std::string path, Sends own, Sends other) {
  mirrors_.push_back({std::move(path), own != Sends::nothing, other != Sends::nothing});
  if (own == Sends::changes) visit(nullptr, mirrors_.size() - 1, "", 0);
}

void Mirrors::visit(Link* link, std::size_t index, const std::string& relative, int depth) {
  const std::string path = mirrors_[index].path + relative;
  struct stat status{};
  // What a mirror may receive is not trusted to lead elsewhere.
  if ((mirrors_[index].receives ? lstat : stat)(path.c_str(), &status) != 0) return;
  if (S_ISREG(status.st_mode) && known_[path].version != version_of(status)) {
    if (link != nullptr) send_file(*link, index, relative, status);
    known_[path].version = version_of(status);
  }
  DIR* folder = S_ISDIR(status.st_mode) && depth < deepest ? opendir(path.c_str()) : nullptr;
  if (folder == nullptr) return;
  while (const dirent* entry = readdir(folder)) {
    if (is_plain_name(entry->d_name)) visit(link, index, relative + "/" + entry->d_name, depth + 1);
  }
  closedir(folder);
}

void Mirrors::send_file(Link& link, std::size_t index, const std::string& relative,
                        const struct stat& status) {
  const std::string path = mirrors_[index].path + relative;
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return;
  off_t& offset = known_[path].shared;
  // A conversation only grows, and would otherwise cross whole each second.
  if (!path.ends_with(".jsonl") || status.st_size <= offset) offset = 0;
  std::string piece(std::min(piece_size, static_cast<std::size_t>(status.st_size) + 1), '\0');
  for (ssize_t size = 0; (size = pread(file, piece.data(), piece.size(), offset)) >= 0;) {
    std::string frame;
    for (const std::string& field : {std::to_string(index), relative, std::to_string(offset),
                                     std::string{(status.st_mode & S_IXUSR) != 0 ? "x" : ""}})
      frame.append(field).push_back('\0');
    link.send(Kind::file, frame.append(piece, 0, static_cast<std::size_t>(size)));
    offset += size;
    if (size == 0 || offset >= status.st_size) break;
  }
  close(file);
}

void Mirrors::send_changes(Link& link) {
  for (std::size_t index = 0; index < mirrors_.size(); ++index) {
    if (mirrors_[index].sends) visit(&link, index, "", 0);
  }
  looked_ = Clock::now();
}

void Mirrors::keep_up(Link& link) {
  if (Clock::now() - looked_ > 1s && !link.is_backed_up()) send_changes(link);
}

bool Mirrors::receive(std::string_view frame) {
  const std::size_t index = std::strtoul(next_field(frame).c_str(), nullptr, 10);
  const std::string relative = next_field(frame);
  const off_t offset = std::strtol(next_field(frame).c_str(), nullptr, 10);
  const mode_t mode = next_field(frame).empty() ? S_IRUSR | S_IWUSR : S_IRWXU;
  if (index >= mirrors_.size() || !mirrors_[index].receives || offset < 0 ||
      (!relative.empty() && !relative.starts_with('/')) || growth_ > most_growth ||
      known_.size() > most_files)
    return false;
  const std::string path = mirrors_[index].path + relative;
  struct stat status{};
  if (!write_piece(path, offset, mode, frame, status)) return false;
  Known& known = known_[path];
  if (status.st_size > known.shared) growth_ += static_cast<std::size_t>(status.st_size - known.shared);
  known = {version_of(status), status.st_size};
  return true;
}

}  // namespace drudge::relay
