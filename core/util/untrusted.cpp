#include "util/untrusted.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "util/crypto.hpp"

namespace drudge {
namespace {

bool is_real_directory(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(fs::symlink_status(path, unreadable));
}

fs::path name_beside(const fs::path& root) { return root.parent_path() / (".passing-" + random_hex(12)); }

void unlock(const fs::path& path) {
  if (!is_real_directory(path)) return;
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add);
  for (const auto& entry : fs::directory_iterator{path}) unlock(entry);
}

}  // namespace

bool is_plainly_inside(const fs::path& root, const fs::path& relative) {
  if (!stays_inside(relative)) return false;
  fs::path path = root;
  for (const fs::path& part : below(".", relative).parent_path()) {
    path /= part;
    if (!is_real_directory(path)) return false;
  }
  return true;
}

void make_way(const fs::path& root, const fs::path& relative) {
  fs::path path = root;
  for (const fs::path& part : relative) {
    path /= part;
    if (is_real_directory(path)) continue;
    fs::remove(path);
    fs::create_directory(path);
  }
}

std::string read_plain_file(const fs::path& path, std::size_t limit) {
  const Fd fd{open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
  struct stat status{};
  const bool is_plain = fd && fstat(fd.get(), &status) == 0 && S_ISREG(status.st_mode) &&
                        static_cast<std::size_t>(status.st_size) <= limit;
  return is_plain ? read_all(fd, path.native(), limit) : "";
}

void put_file(const fs::path& root, const fs::path& relative, std::string_view bytes) {
  make_way(root, relative.parent_path());
  if (is_real_directory(root / relative)) take_out(root, relative);
  const fs::path draft = name_beside(root);
  open_file(draft, O_WRONLY | O_CREAT | O_EXCL).write_all(bytes);
  fs::rename(draft, root / relative);
}

void take_out(const fs::path& root, const fs::path& relative) {
  if (!is_plainly_inside(root, relative) || !fs::exists(fs::symlink_status(root / relative))) return;
  const fs::path away = name_beside(root);
  fs::rename(root / relative, away);
  remove_tree(away);
}

void remove_tree(const fs::path& path) {
  std::error_code refused;
  fs::remove_all(path, refused);
  if (!refused) return;
  unlock(path);
  fs::remove_all(path);
}

void empty_directory(const fs::path& path) {
  fs::create_directories(path);
  for (const auto& entry : fs::directory_iterator{path}) remove_tree(entry);
}

}  // namespace drudge
