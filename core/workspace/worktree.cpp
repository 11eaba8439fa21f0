#include "workspace/worktree.hpp"

#include "util/error.hpp"
#include "util/linux.hpp"
#include "util/untrusted.hpp"
#include "workspace/lending.hpp"
#include "workspace/status.hpp"
#include "workspace/submodules.hpp"

namespace drudge {
namespace {

Strings switch_in_clone(const Commit& commit, const std::string& branch) {
  if (branch.empty()) return {"switch", "--quiet", "--detach", commit.text};
  return {"switch", "--quiet", "--no-track", "--force-create", branch, commit.text};
}

// git reads every worktree's files while it adds or removes one, and fails on those that are half written.
FileLock lock_worktrees(const ProjectPaths& project) {
  make_ignored_directory(project.state());
  return FileLock::acquire(project.state() / "worktrees.lock");
}

// Either mark hides a file's changes from git, so that checks would pass on what was never committed.
void unmark_files(const Git& git, bool is_sparse) {
  std::string assumed;
  std::string skipped;
  for (const std::string& entry : split(git.attempt({"ls-files", "-v", "-z"}).out, '\0')) {
    if (entry.size() < 3) continue;
    if (entry[0] == 'h' || entry[0] == 's') assumed += entry.substr(2) + '\0';
    if (!is_sparse && (entry[0] == 'S' || entry[0] == 's')) skipped += entry.substr(2) + '\0';
  }
  if (!assumed.empty()) git.run({"update-index", "--no-assume-unchanged", "-z", "--stdin"}, assumed);
  if (!skipped.empty()) git.run({"update-index", "--no-skip-worktree", "-z", "--stdin"}, skipped);
}

}  // namespace

Worktree::Worktree(ProjectPaths project, int slot, std::string repository, const Git::Wrap& wrap,
                   Checkout kind)
    : project_{std::move(project)},
      repository_{std::move(repository)},
      git_{kind == Checkout::borrowed ? Git::isolated(below(project_.workspace(slot), repository_), wrap)
                                      : Git{below(project_.workspace(slot), repository_), wrap}},
      origin_{below(project_.root, repository_)} {
  if (kind == Checkout::borrowed) clone_.emplace(project_, slot, repository_, git_, origin_);
}

fs::path Worktree::git_directory() const {
  return clone_ ? path() / ".git" : read_pointer(path() / ".git", "gitdir: ");
}

fs::path Worktree::common_directory() const {
  return clone_ ? git_directory() : read_pointer(git_directory() / "commondir", "");
}

Health Worktree::health() const {
  if (clone_) return clone_->health();
  const fs::file_status status = fs::symlink_status(path());
  if (!fs::exists(status) || (fs::is_directory(status) && fs::is_empty(path()))) return Health::gone;
  const fs::path own = git_directory();
  std::error_code missing;
  // A sandbox may have had this directory, and have left a git directory of its own making.
  const bool linked =
      !own.empty() &&
      fs::equivalent(own.parent_path(), common_directory_of(origin_.directory()) / "worktrees", missing) &&
      fs::equivalent(read_pointer(own / "gitdir", ""), path() / ".git", missing);
  return linked && fs::exists(own / "index") ? Health::usable : Health::misplaced;
}

void Worktree::create(const Commit& commit, const Strings& sparse) const {
  if (clone_) {
    clone_->create(commit);
  } else {
    const FileLock lock = lock_worktrees(project_);
    // Forcing takes over the registration of a worktree whose directory has gone.
    origin_.run({"worktree", "add", "--force", "--force", "--no-checkout", "--detach", path(), commit.text});
  }
  set_sparse(sparse);
  git_.run({"reset", "--quiet", "--hard"});
}

void Worktree::check_out(const Commit& commit, const std::string& branch, bool branch_exists) const {
  if (clone_) {
    git_.run(switch_in_clone(commit, branch));
  } else if (branch.empty()) {
    git_.run({"switch", "--quiet", "--detach", commit.text});
  } else if (branch_exists) {
    git_.run({"switch", "--quiet", "--no-guess", branch});
  } else {
    git_.run({"switch", "--quiet", "--no-track", "--create", branch, commit.text});
  }
}

bool Worktree::check_out_if_clean(const Commit& commit, const std::string& branch) const {
  return git_
      .attempt_script(
          "changes=$(git status --porcelain --untracked-files=normal --ignore-submodules=none) && "
          R"(test -z "$changes" && exec git "$@")",
          switch_in_clone(commit, branch))
      .ok();
}

bool Worktree::branch_off_if_clean(const Commit& commit, const std::string& branch) const {
  if (health() != Health::usable || is_sparse() ||
      trim(read_plain_file(git_directory() / "HEAD", KiB)) != commit.text)
    return false;
  clear_debris({});
  // With no commit named, git neither reads nor writes a file of the tree, so both can run at once.
  const pid_t branching = spawn(git_.program({"switch", "--quiet", "--no-track", "--create", branch}),
                                {nowhere, nowhere, nowhere});
  const bool is_clean = read_status(git_).is_clean();
  if (wait_for(branching) != 0) return false;
  if (is_clean) return true;
  git_.run({"switch", "--quiet", "--detach"});
  git_.run({"update-ref", "-d", "refs/heads/" + branch, commit.text});
  return false;
}

bool Worktree::is_sparse() const { return fs::exists(git_directory() / "info" / "sparse-checkout"); }

void Worktree::set_sparse(const Strings& folders) const {
  if (folders.empty() && !is_sparse()) return;
  // The first use changes the repository's shared configuration.
  const FileLock lock = lock_worktrees(project_);
  if (folders.empty()) {
    git_.run({"sparse-checkout", "disable"});
    take_out(git_directory(), "info/sparse-checkout");
  } else {
    git_.run({"sparse-checkout", "set", "--cone", "--stdin"}, join(folders, "\n") + "\n");
  }
}

void Worktree::clear_debris(const std::string& branch) const {
  const fs::path own = git_directory();
  std::string stashes;
  for (const char* name : {"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"}) {
    const std::string stash =
        is_plainly_inside(own, name) ? first_line(read_plain_file(own / name, KiB)) : "";
    if (!stash.empty()) stashes += stash + "\n";
  }
  if (!stashes.empty())
    put_file(own, autostashes().filename(), read_plain_file(autostashes(), MiB) + stashes);
  for (const char* name :
       {"MERGE_AUTOSTASH", "index.lock", "HEAD.lock", "rebase-merge", "rebase-apply", "sequencer"})
    fs::remove_all(own / name);
  if (branch.empty()) return;
  const fs::path lock = "refs/heads/" + branch + ".lock";
  if (is_plainly_inside(common_directory(), lock)) remove_tree(common_directory() / lock);
  unmark_files(git_, is_sparse());
}

void Worktree::bring(const Commit& commit) const {
  if (clone_) clone_->bring(git_, {commit});
}

void Worktree::reset(const Commit& commit) const {
  const auto restore = [&] {
    git_.run({"clean", "--quiet", "-ffd"});
    // It only warns of a file that it cannot remove.
    const Strings arguments{"checkout", "--quiet", "--force", "--detach", commit.text};
    if (const Finished finished = git_.with({{"LC_ALL", "C"}}).attempt(arguments);
        !finished.ok() || contains(finished.err, "unable to unlink"))
      git_.fail(arguments, finished);
    reset_submodules(git_);
  };
  try {
    restore();
  } catch (const OutsideFailure&) {
    // Some tools, such as Go's, leave read-only folders.
    git_.attempt_script("chmod -R u+rwX .", {});
    restore();
  }
  if (clone_ && health() == Health::usable) clone_->settle(commit);
}

void Worktree::remove() const {
  if (clone_) return clone_->remove();
  fs::remove_all(path());
  if (!fs::exists(origin_.directory() / ".git")) return;
  const FileLock lock = lock_worktrees(project_);
  origin_.attempt({"worktree", "remove", "--force", "--force", path()});
}

}  // namespace drudge
