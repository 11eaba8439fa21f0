#include "workspace/parking.hpp"

#include <algorithm>

#include "util/crypto.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

std::string parked_ref(const TaskId& task, const Commit& commit) {
  return fmt::format("refs/drudge/parked/{}/{}", task, abbreviated(commit));
}

// HEAD itself when no file differs.
Commit commit_leftovers(const Git& git, const TreeStatus& status, const TaskId& task) {
  if (status.files.empty()) return status.head;
  stage(git, status.files);
  Strings arguments{"commit-tree", "--no-gpg-sign", "-m", fmt::format("Uncommitted work of {}", task),
                    git.run({"write-tree"})};
  if (!status.head.empty()) arguments.insert(arguments.end(), {"-p", status.head.text});
  if (const Commit merging = git.resolve("MERGE_HEAD"); !merging.empty())
    arguments.insert(arguments.end(), {"-p", merging.text});
  // Keeping work must not depend on the user having told git a name.
  const Environment author{{"GIT_AUTHOR_NAME", "drudge"},
                           {"GIT_AUTHOR_EMAIL", "drudge@localhost"},
                           {"GIT_COMMITTER_NAME", "drudge"},
                           {"GIT_COMMITTER_EMAIL", "drudge@localhost"}};
  return {git.with(author).run(arguments)};
}

void park_inner_repositories(const Worktree& worktree, const Git& git, const TreeStatus& status,
                             const TaskId& task, std::vector<Kept>& kept) {
  for (const std::string& path : status.nested) {
    kept.push_back(
        move_aside(worktree.project(), below(git.directory(), path),
                   {task, worktree.repository(), {}, {}, "a repository made inside the workspace"}));
  }
  for (const std::string& path : status.submodules) {
    const Git inner = git.in(path);
    if (!fs::exists(inner.directory() / ".git")) continue;
    const TreeStatus inner_status = read_status(inner);
    const Commit commit = commit_leftovers(inner, inner_status, task);
    const std::string ref = parked_ref(task, commit);
    inner.run({"update-ref", ref, commit.text});
    worktree.origin()
        .with_setting("protocol.file.allow", "always")
        .run({"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
              "--no-auto-gc", inner.directory(), fmt::format("+{0}:{0}", ref)});
    kept.push_back(
        {task, worktree.repository(), ref, commit,
         "work in the submodule " + inner.directory().lexically_relative(worktree.path()).string()});
    park_inner_repositories(worktree, inner, inner_status, task, kept);
  }
}

}  // namespace

Kept move_aside(const ProjectPaths& project, const fs::path& directory, Kept kept) {
  const fs::path shelf = project.parked() / fmt::format("{}-{}", kept.task_id, random_hex(8));
  fs::create_directories(shelf);
  kept.ref = shelf / directory.filename();
  fs::rename(directory, kept.ref);
  return kept;
}

Parked park(const Worktree& worktree, const TreeStatus& status, const TaskId& task) {
  Parked parked;
  if (!status.files.empty()) {
    parked.leftovers = commit_leftovers(worktree.git(), status, task);
    const std::string ref = parked_ref(task, parked.leftovers);
    worktree.origin().run({"update-ref", ref, parked.leftovers.text});
    parked.kept.push_back(
        {task, worktree.repository(), ref, parked.leftovers, "uncommitted: " + list_some(status.files, 3)});
  }
  for (const std::string& line :
       fs::exists(worktree.autostashes()) ? lines(read_file(worktree.autostashes())) : Strings{}) {
    const Commit stash = worktree.git().resolve(line);
    if (stash.empty()) continue;
    worktree.origin().run({"update-ref", parked_ref(task, stash), stash.text});
    parked.kept.push_back({task, worktree.repository(), parked_ref(task, stash), stash,
                           "files that an unfinished rebase or merge had stashed"});
  }
  fs::remove(worktree.autostashes());
  park_inner_repositories(worktree, worktree.git(), status, task, parked.kept);
  return parked;
}

bool unpark(const Worktree& worktree, const Commit& leftovers) {
  const bool applies = worktree.git().attempt({"cherry-pick", "--no-commit", leftovers.text}).ok();
  worktree.git().run({"reset", "--quiet", applies ? "--mixed" : "--hard"});
  return applies;
}

Kept rescue(const Worktree& worktree, const Commit& head, const TaskId& task, const std::string& branch) {
  for (int number = 1;; ++number) {
    const std::string name = number == 1 ? branch + "-rescue" : fmt::format("{}-rescue-{}", branch, number);
    const Commit tip = worktree.origin().tip(name);
    if (tip.empty()) worktree.origin().run({"update-ref", "refs/heads/" + name, head.text, ""});
    if (tip.empty() || tip == head) {
      return {task, worktree.repository(), "refs/heads/" + name, head, "commits made off the branch"};
    }
  }
}

std::vector<Kept> pin_if_unreachable(const Worktree& worktree, const Commit& head, const TaskId& task) {
  const Git& origin = worktree.origin();
  if (head.empty() ||
      !origin.run({"for-each-ref", "--count=1", "--contains", head.text, "refs/heads", "refs/drudge"})
           .empty()) {
    return {};
  }
  origin.run({"update-ref", parked_ref(task, head), head.text});
  return {{task, worktree.repository(), parked_ref(task, head), head, "commits that no branch held"}};
}

std::vector<Kept> salvage(const Worktree& worktree, const TaskId& task) {
  std::vector<Kept> kept;
  if (fs::exists(worktree.origin().directory() / ".git")) {
    for (const WorktreeEntry& entry : list_worktrees(worktree.origin())) {
      if (entry.path == worktree.path() && entry.branch.empty())
        kept = pin_if_unreachable(worktree, entry.head, task);
    }
  }
  if (worktree.health() == Health::misplaced) {
    kept.push_back(move_aside(worktree.project(), worktree.path(),
                              {task, worktree.repository(), {}, {}, "a workspace that git no longer knew"}));
  }
  worktree.remove();
  return kept;
}

std::vector<Kept> vacate(const Worktree& worktree, const TaskId& task) {
  if (worktree.health() != Health::usable) return salvage(worktree, task);
  worktree.clear_debris({});
  const TreeStatus status = read_status(worktree.git());
  std::vector<Kept> kept = park(worktree, status, task).kept;
  std::ranges::move(pin_if_unreachable(worktree, status.head, task), std::back_inserter(kept));
  if (status.head.empty()) {
    worktree.remove();
  } else if (!status.is_clean() || !status.branch.empty()) {
    worktree.reset(status.head);
  }
  return kept;
}

}  // namespace drudge
