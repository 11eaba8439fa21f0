// The git directory of a workspace in a sandbox: a clone that borrows the objects of the user's repository.
// An agent can write all of it. So the host's git never runs there, the host follows no link in it, and
// between Sessions all but its index is made anew. No process may be at work in it during any of these calls.
#pragma once

#include "config/paths.hpp"
#include "model/health.hpp"
#include "workspace/git.hpp"

namespace drudge {

// What a Session starts from.
struct Loan {
  Commit commit;
  // Empty for a detached HEAD.
  std::string branch;
  std::string base;
  Commit base_commit;
  std::string remote;
};
BOOST_DESCRIBE_STRUCT(Loan, (), (commit, branch, base, base_commit, remote))

class Clone {
 public:
  // `git` runs in the clone, through its sandbox.
  Clone(const ProjectPaths& project, int slot, const std::string& repository, Git git, Git origin);

  Health health() const;
  // Makes its git directory, with nothing checked out.
  void create(const Commit& commit) const;
  // Pins the commits against `git gc`, and gives the clone the user's settings, hooks and tags.
  void lend(const Loan& loan) const;
  Loan loan() const;
  bool is_lent(const Commit& commit) const;
  // Undoes whatever has been done to its settings since.
  void restore_settings() const;

  // Copies commits to the user's repository from the clone, or from a submodule in it, and checks each
  // object.
  void bring(const Git& from, const std::vector<Commit>& commits) const;
  // Brings `head` and every branch, stash and new tag, and moves the lent branch in the user's repository
  // unless a person has moved it or is on it. Returns the commits that need a ref of their own.
  std::vector<Commit> bring_back(const Commit& head) const;

  // Drops the clone's own objects and refs. It must be detached at `commit`, which the user's repository has.
  void settle(const Commit& commit) const;
  // Whether nobody has made a commit, a branch or a stash in it since.
  bool is_settled() const;
  // Its workspace stays, since a sandbox may be showing that.
  void move_to(const fs::path& place) const;
  void remove() const;

 private:
  fs::path git_directory() const { return git_.directory() / ".git"; }
  void pin(const Loan& loan) const;
  void bring_large_files() const;

  fs::path workspace_;
  fs::path repository_;
  // Out of the sandbox's sight.
  fs::path records_;
  fs::path home_;
  std::string pins_;
  Git git_;
  Git origin_;
};

}  // namespace drudge
