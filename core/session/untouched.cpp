#include "session/untouched.hpp"

#include <sys/stat.h>

namespace drudge {
namespace {

fs::path mark_in(const RunDirectory& directory) { return directory.path() / "untouched"; }

// Unlike the time of writing, no program can set this one back.
std::optional<std::pair<time_t, long>> time_of_change(const fs::path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair{status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

bool is_touched(const fs::path& top, const fs::path& mark) {
  const auto marked = time_of_change(mark);
  if (!marked) return false;
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry{top, unreadable}; entry != fs::end(entry);
       entry.increment(unreadable)) {
    // Reading git's status writes its index.
    if (entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
    } else if (time_of_change(entry->path()) > marked) {
      return true;
    }
  }
  return unreadable != std::error_code{};
}

}  // namespace

void mark_untouched(const RunDirectory& directory) { write_file(mark_in(directory), ""); }

void discard_if_touched(const Worktree& worktree, const RunDirectory& directory) {
  if (worktree.health() == Health::usable && is_touched(worktree.path(), mark_in(directory)))
    worktree.git().run({"clean", "--quiet", "-ffdx"});
}

}  // namespace drudge
