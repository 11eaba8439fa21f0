// One repository's part of a Drudger's workspace: a linked git worktree of the user's checkout, or in a
// sandbox a clone that borrows from it.
#pragma once

#include "workspace/clone.hpp"
#include "workspace/status.hpp"

namespace drudge {

enum class Checkout { linked, borrowed };

class Worktree {
 public:
  Worktree(ProjectPaths project, int slot, std::string repository, const Git::Wrap& wrap, Checkout kind);

  const ProjectPaths& project() const { return project_; }
  const std::string& repository() const { return repository_; }
  const fs::path& path() const { return git_.directory(); }
  // Runs in the worktree, through its sandbox.
  const Git& git() const { return git_; }
  // Runs on the host, in the user's checkout.
  const Git& origin() const { return origin_; }
  // Null for a linked worktree.
  const Clone* clone() const { return clone_ ? &*clone_ : nullptr; }

  Health health() const;
  // Of a usable worktree: its own git directory, and the one that it shares with the user.
  fs::path git_directory() const;
  fs::path common_directory() const;

  // It must be `gone`.
  void create(const Commit& commit, const Strings& sparse) const;
  // The worktree must be clean. An empty `branch` detaches HEAD; a missing one is made at `commit`.
  void check_out(const Commit& commit, const std::string& branch, bool branch_exists) const;
  // The same for a clone, if it turns out to be clean, in one visit to its sandbox.
  bool check_out_if_clean(const Commit& commit, const std::string& branch) const;
  // The same for a new branch in a linked worktree, if it turns out to be clean and at `commit` already.
  bool branch_off_if_clean(const Commit& commit, const std::string& branch) const;
  bool is_sparse() const;
  void set_sparse(const Strings& folders) const;

  // Removes the locks and the half-done operations that a killed git leaves. No process may be at work in it.
  void clear_debris(const std::string& branch) const;
  // Lists the commits that those operations had stashed, until they are parked.
  fs::path autostashes() const { return git_directory() / "drudge-autostashes"; }
  // Makes sure that the user's repository has a commit that was made here.
  void bring(const Commit& commit) const;
  // These two destroy what is not committed: park it first. Ignored files survive `reset`.
  void reset(const Commit& commit) const;
  void remove() const;

 private:
  ProjectPaths project_;
  std::string repository_;
  Git git_;
  Git origin_;
  std::optional<Clone> clone_;
};

}  // namespace drudge
