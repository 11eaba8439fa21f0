#include "workspace/parking.hpp"

#include <algorithm>

#include "util/crypto.hpp"
#include "util/untrusted.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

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
  return checked_commit(git.with(author).run(arguments));
}

void park_inner_repositories(const Worktree& worktree, const Git& git, const TreeStatus& status,
                             const TaskId& task, std::vector<Kept>& kept) {
  for (const std::string& path : status.nested) {
    if (!is_plainly_inside(worktree.path(), below(git.directory(), path).lexically_relative(worktree.path())))
      continue;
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
    if (const Clone* clone = worktree.clone()) {
      clone->bring(inner, {commit});
      worktree.origin().run({"update-ref", ref, commit.text});
    } else {
      inner.run({"update-ref", ref, commit.text});
      worktree.origin()
          .with_setting("protocol.file.allow", "always")
          .run({"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
                "--no-auto-gc", inner.directory(), fmt::format("+{0}:{0}", ref)});
    }
    kept.push_back(
        {task, worktree.repository(), ref, commit,
         "work in the submodule " + inner.directory().lexically_relative(worktree.path()).string()});
    park_inner_repositories(worktree, inner, inner_status, task, kept);
  }
}

fs::path new_shelf(const ProjectPaths& project, const TaskId& task) {
  fs::path shelf = project.parked() / fmt::format("{}-{}", task, random_hex(8));
  fs::create_directories(shelf);
  return shelf;
}

Kept put_aside(const Worktree& worktree, const TaskId& task, const std::string& why) {
  Kept kept{task, worktree.repository(), {}, {}, why};
  if (worktree.clone() == nullptr) return move_aside(worktree.project(), worktree.path(), kept);
  kept.ref = new_shelf(worktree.project(), task) / worktree.path().filename();
  worktree.clone()->move_to(kept.ref);
  return kept;
}

// Once their pointers are committed the workspace looks clean, though the commits are only in the sandbox.
Strings moved_submodules(const Worktree& worktree, const Commit& lent, const TreeStatus& status) {
  Strings paths;
  if (lent.empty() || status.head.empty() || !fs::exists(worktree.path() / ".gitmodules")) return paths;
  const Strings fields = split(
      worktree.git().run({"diff-tree", "-r", "-z", "--ignore-submodules=none", lent.text, status.head.text}),
      '\0');
  // Each file has two: ":OLD-MODE NEW-MODE ...", and its path.
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    if (contains(fields[i], " 160000 ") && !contains(status.submodules, fields[i + 1]))
      paths.push_back(fields[i + 1]);
  }
  return paths;
}

void empty_out(const Worktree& worktree, const TaskId& task, std::vector<Kept>& kept) {
  const auto keep = [&](std::vector<Kept> more) { std::ranges::move(more, std::back_inserter(kept)); };
  const Clone* clone = worktree.clone();
  if (clone != nullptr) clone->restore_settings();
  worktree.clear_debris({});
  const TreeStatus status = read_status(worktree.git());
  const std::vector<Commit> others =
      clone != nullptr ? clone->bring_back(status.head) : std::vector<Commit>{};
  keep(park(worktree, status, task).kept);
  if (clone == nullptr || !clone->is_lent(status.head)) keep(pin_if_unreachable(worktree, status.head, task));
  for (const Commit& commit : others) keep(pin_if_unreachable(worktree, commit, task));
  if (status.head.empty()) {
    worktree.remove();
  } else if (clone != nullptr) {
    worktree.reset(clone->loan().commit);
  } else if (!status.is_clean() || !status.branch.empty()) {
    worktree.reset(status.head);
  }
}

}  // namespace

std::string parked_ref(const TaskId& task, const Commit& commit) {
  return fmt::format("refs/drudge/parked/{}/{}", task, abbreviated(commit));
}

Kept move_aside(const ProjectPaths& project, const fs::path& directory, Kept kept) {
  kept.ref = new_shelf(project, kept.task_id) / directory.filename();
  fs::rename(directory, kept.ref);
  return kept;
}

Parked park(const Worktree& worktree, const TreeStatus& status, const TaskId& task) {
  Parked parked;
  if (!status.files.empty()) {
    parked.leftovers = commit_leftovers(worktree.git(), status, task);
    const std::string ref = parked_ref(task, parked.leftovers);
    worktree.bring(parked.leftovers);
    worktree.origin().run({"update-ref", ref, parked.leftovers.text});
    parked.kept.push_back(
        {task, worktree.repository(), ref, parked.leftovers, "uncommitted: " + list_some(status.files, 3)});
  }
  for (const std::string& line : lines(read_plain_file(worktree.autostashes(), MiB))) {
    const Commit stash = worktree.git().resolve(line);
    if (stash.empty()) continue;
    worktree.bring(stash);
    worktree.origin().run({"update-ref", parked_ref(task, stash), stash.text});
    parked.kept.push_back({task, worktree.repository(), parked_ref(task, stash), stash,
                           "files that an unfinished rebase or merge had stashed"});
  }
  remove_tree(worktree.autostashes());
  park_inner_repositories(worktree, worktree.git(), status, task, parked.kept);
  if (const Clone* clone = worktree.clone(); clone != nullptr && !clone->is_lent(status.head)) {
    TreeStatus moved;
    moved.submodules = moved_submodules(worktree, clone->loan().commit, status);
    park_inner_repositories(worktree, worktree.git(), moved, task, parked.kept);
  }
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
      !origin.run({"for-each-ref", "--count=1", "--contains", head.text, "refs/heads", "refs/drudge/parked"})
           .empty())
    return {};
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
  if (worktree.health() == Health::misplaced)
    kept.push_back(put_aside(worktree, task, "a workspace that git no longer knew"));
  worktree.remove();
  return kept;
}

std::vector<Kept> give_up_on(const Worktree& worktree, const TaskId& task, const Error& failure) {
  if (worktree.clone() == nullptr || !worktree.git().attempt({"--version"}).ok()) throw;
  const Kept kept = put_aside(
      worktree, task,
      fmt::format("a workspace that git could not read ({})", clip(first_line(failure.what()), 300)));
  worktree.remove();
  return {kept};
}

std::vector<Kept> vacate(const Worktree& worktree, const TaskId& task) {
  if (worktree.health() != Health::usable) return salvage(worktree, task);
  std::vector<Kept> kept;
  try {
    empty_out(worktree, task, kept);
  } catch (const OutsideFailure& failure) {
    std::ranges::move(give_up_on(worktree, task, failure), std::back_inserter(kept));
  }
  return kept;
}

}  // namespace drudge
