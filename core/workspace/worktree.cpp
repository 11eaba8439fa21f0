#include "workspace/worktree.hpp"

#include "util/linux.hpp"
#include "workspace/submodules.hpp"

namespace drudge {
namespace {

// The path that one of git's pointer files holds; empty when there is no such file.
fs::path read_pointer(const fs::path& file, std::string_view prefix) {
  if (!fs::is_regular_file(file)) return {};
  const std::string text = first_line(read_file(file));
  return text.starts_with(prefix) ? below(file.parent_path(), text.substr(prefix.size())) : fs::path{};
}

// git reads every worktree's files while it adds or removes one, and fails on those that are half written.
FileLock lock_worktrees(const ProjectPaths& project) {
  make_ignored_directory(project.state());
  return FileLock::acquire(project.state() / "worktrees.lock");
}

}  // namespace

Worktree::Worktree(ProjectPaths project, int slot, std::string repository, const Git::Wrap& wrap)
    : project_{std::move(project)},
      repository_{std::move(repository)},
      git_{below(project_.workspace(slot), repository_), wrap},
      origin_{below(project_.root, repository_)} {}

fs::path Worktree::git_directory() const { return read_pointer(path() / ".git", "gitdir: "); }

fs::path Worktree::common_directory() const { return read_pointer(git_directory() / "commondir", ""); }

Health Worktree::health() const {
  if (!fs::exists(fs::symlink_status(path()))) return Health::gone;
  const fs::path own = git_directory();
  std::error_code missing;
  const bool linked =
      !own.empty() && fs::equivalent(read_pointer(own / "gitdir", ""), path() / ".git", missing);
  return linked && fs::exists(own / "index") ? Health::usable : Health::misplaced;
}

void Worktree::create(const Commit& commit, const Strings& sparse) const {
  {
    const FileLock lock = lock_worktrees(project_);
    // Forcing takes over the registration of a worktree whose directory has gone.
    origin_.run({"worktree", "add", "--force", "--force", "--no-checkout", "--detach", path(), commit.text});
  }
  set_sparse(sparse);
  git_.run({"reset", "--quiet", "--hard"});
}

void Worktree::check_out(const Commit& commit, const std::string& branch, bool branch_exists) const {
  if (branch.empty()) {
    git_.run({"switch", "--quiet", "--detach", commit.text});
  } else if (branch_exists) {
    git_.run({"switch", "--quiet", "--no-guess", branch});
  } else {
    git_.run({"switch", "--quiet", "--no-track", "--create", branch, commit.text});
  }
}

void Worktree::set_sparse(const Strings& folders) const {
  const fs::path patterns = git_directory() / "info" / "sparse-checkout";
  if (folders.empty() && !fs::exists(patterns)) return;
  // The first use changes the repository's shared configuration.
  const FileLock lock = lock_worktrees(project_);
  if (folders.empty()) {
    git_.run({"sparse-checkout", "disable"});
    fs::remove(patterns);
  } else {
    git_.run({"sparse-checkout", "set", "--cone", "--stdin"}, join(folders, "\n") + "\n");
  }
}

void Worktree::clear_debris(const std::string& branch) const {
  const fs::path own = git_directory();
  for (const char* name : {"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"}) {
    if (fs::is_regular_file(own / name))
      open_for_appending(autostashes()).write_all(first_line(read_file(own / name)) + "\n");
  }
  for (const char* name :
       {"MERGE_AUTOSTASH", "index.lock", "HEAD.lock", "rebase-merge", "rebase-apply", "sequencer"})
    fs::remove_all(own / name);
  if (!branch.empty()) fs::remove(common_directory() / "refs" / "heads" / (branch + ".lock"));
}

void Worktree::reset(const Commit& commit) const {
  git_.run({"clean", "--quiet", "-ffd"});
  git_.run({"checkout", "--quiet", "--force", "--detach", commit.text});
  reset_submodules(git_);
}

void Worktree::remove() const {
  fs::remove_all(path());
  if (!fs::exists(origin_.directory() / ".git")) return;
  const FileLock lock = lock_worktrees(project_);
  origin_.attempt({"worktree", "remove", "--force", "--force", path()});
}

}  // namespace drudge
