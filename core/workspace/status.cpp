#include "workspace/status.hpp"

#include "util/error.hpp"

namespace drudge {
namespace {

std::string after_words(std::string_view text, int words) {
  for (; words > 0; --words) text.remove_prefix(text.find(' ') + 1);
  return std::string{text};
}

}  // namespace

TreeStatus read_status(const Git& git) {
  TreeStatus status;
  for (const std::string& entry :
       git.fields({"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
                   "--untracked-files=all", "--ignore-submodules=none"})) {
    if (entry.starts_with("# branch.oid ") && !entry.ends_with("(initial)")) {
      status.head = checked_commit(after_words(entry, 2));
    } else if (entry.starts_with("# branch.head ") && !entry.ends_with("(detached)")) {
      status.branch = after_words(entry, 2);
    } else if (entry.starts_with("? ")) {
      (entry.ends_with('/') ? status.nested : status.files).push_back(after_words(entry, 1));
    } else if (entry.starts_with("1 ")) {
      (after_words(entry, 2).starts_with('S') ? status.submodules : status.files)
          .push_back(after_words(entry, 8));
    } else if (entry.starts_with("u ")) {
      status.files.push_back(status.conflicts.emplace_back(after_words(entry, 10)));
    }
  }
  // The git in a sandbox is not above suspicion.
  for (const Strings* paths : {&status.files, &status.submodules, &status.nested}) {
    for (const std::string& path : *paths) {
      if (!stays_inside(path) || below(".", path) == below(".", "."))
        throw OutsideFailure{
            fmt::format("git status named {}, which is not in {}", path, git.directory().string())};
    }
  }
  return status;
}

void stage(const Git& git, const Strings& files) {
  if (files.empty()) return;
  git.run({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, join(files, {"\0", 1}) + '\0');
}

}  // namespace drudge
