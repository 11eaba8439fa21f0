#include "workspace/landing.hpp"

#include <set>

#include "workspace/lending.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

std::optional<WorktreeEntry> checkout_of(const std::vector<WorktreeEntry>& worktrees,
                                         const std::string& branch) {
  for (const WorktreeEntry& entry : worktrees) {
    if (entry.branch == branch && fs::exists(entry.path / ".git")) return entry;
  }
  return std::nullopt;
}

// During a rebase the branch is checked out nowhere, yet its end or its abort would overwrite the merge.
std::optional<fs::path> where_being_rebased(const std::vector<WorktreeEntry>& worktrees,
                                            const std::string& branch) {
  for (const WorktreeEntry& entry : worktrees) {
    if (!entry.branch.empty() || !fs::exists(entry.path / ".git")) continue;
    const fs::path own = entry.path / ".git";
    const fs::path directory = fs::is_directory(own) ? own : read_pointer(own, "gitdir: ");
    for (const char* state : {"rebase-merge", "rebase-apply"}) {
      const fs::path name = directory / state / "head-name";
      if (!directory.empty() && fs::exists(name) && trim(read_file(name)) == "refs/heads/" + branch)
        return entry.path;
    }
  }
  return std::nullopt;
}

Strings files_in_the_way(const Git& checkout, const Change& change) {
  const Strings changed = changed_files(checkout, change.onto, change.candidate);
  const std::set<std::string> incoming{changed.begin(), changed.end()};
  Strings files;
  for (const std::string& entry :
       checkout.fields({"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
                        "--ignored=matching", "--ignore-submodules=all"})) {
    const std::string path = entry.substr(3);
    if (incoming.contains(path)) files.push_back(path);
    const std::string folder = path.ends_with('/') ? path : path + "/";
    for (auto inside = incoming.lower_bound(folder); inside != incoming.end() && inside->starts_with(folder);
         ++inside) {
      if (path != folder || fs::exists(fs::symlink_status(checkout.directory() / *inside)))
        files.push_back(path == folder ? *inside : path);
    }
  }
  return files;
}

}  // namespace

bool has_landed(const Git& git, const Change& change) {
  return !change.candidate.empty() && git.attempt({"merge-base", "--is-ancestor", change.candidate.text,
                                                   "refs/heads/" + change.base_branch})
                                          .ok();
}

std::string obstacle_to_landing(const Git& git, const Change& change) {
  const std::vector<WorktreeEntry> worktrees = list_worktrees(git);
  if (const auto path = where_being_rebased(worktrees, change.base_branch)) {
    return fmt::format("{} is being rebased in {}", change.base_branch, path->string());
  }
  const auto checkout = checkout_of(worktrees, change.base_branch);
  const Strings files = checkout ? files_in_the_way(Git{checkout->path}, change) : Strings{};
  if (files.empty()) return {};
  return fmt::format("uncommitted files in {} are in the way: {}", checkout->path.string(),
                     list_some(files, 20));
}

std::string land(const Git& git, const Change& change) {
  const auto checkout = checkout_of(list_worktrees(git), change.base_branch);
  const std::string reason = fmt::format("drudge: merge {}", change.task_id);
  if (checkout && checkout->head != change.onto) return "the base has moved";
  // Without these flags git overwrites ignored files, and may leave conflicts in the user's own.
  const Finished finished = checkout
                                ? Git{checkout->path}
                                      .with({{"GIT_REFLOG_ACTION", reason}})
                                      .attempt({"merge", "--quiet", "--ff-only", "--no-overwrite-ignore",
                                                "--no-autostash", "--no-squash", change.candidate.text})
                                : git.attempt({"update-ref", "-m", reason, "refs/heads/" + change.base_branch,
                                               change.candidate.text, change.onto.text});
  return finished.ok() ? "" : "git would not move the base: " + clip(trim(to_utf8(finished.err)), 1000);
}

}  // namespace drudge
