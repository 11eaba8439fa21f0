#include "workspace/copy.hpp"

#include <set>

#include "util/untrusted.hpp"

namespace drudge {
namespace {

Strings untracked_files(const Git& git, const Strings& selection) {
  Strings arguments{"ls-files", "-z", "--others"};
  arguments.insert(arguments.end(), selection.begin(), selection.end());
  Strings files = git.fields(arguments);
  std::erase_if(files,
                [](const std::string& file) { return file.starts_with(".drudge/") || file.ends_with('/'); });
  return files;
}

}  // namespace

Copied copy_ignored_files(const Worktree& worktree, const Strings& paths) {
  const Git& origin = worktree.origin();
  Strings warnings;
  Strings files;
  if (fs::exists(origin.directory() / ".worktreeinclude")) {
    files = untracked_files(origin, {"--ignored", "--exclude-from=.worktreeinclude"});
  }
  for (const std::string& path : paths) {
    const Strings found = untracked_files(origin, {"--", path});
    if (found.empty())
      warnings.push_back(fmt::format("did not copy {}: the checkout has no such untracked file", path));
    files.insert(files.end(), found.begin(), found.end());
  }
  if (files.empty()) return {{}, warnings};

  Strings ignored = split(
      worktree.git().attempt({"check-ignore", "-z", "--stdin"}, join(files, {"\0", 1}) + '\0').out, '\0');
  // Neither the answer of a sandbox's git nor a link that an earlier agent left may lead the copy elsewhere.
  const std::set<std::string> asked{files.begin(), files.end()};
  std::erase_if(ignored, [&](const std::string& file) { return !asked.contains(file); });
  for (const std::string& file : ignored) {
    make_way(worktree.path(), fs::path{file}.parent_path());
    remove_tree(worktree.path() / file);
    fs::copy(origin.directory() / file, worktree.path() / file);
  }
  if (ignored.size() < files.size()) {
    std::erase_if(files, [&](const std::string& file) { return contains(ignored, file); });
    warnings.push_back(
        fmt::format("did not copy {}: git does not ignore that on this branch", list_some(files)));
  }
  return {ignored, warnings};
}

}  // namespace drudge
