// What drudge asks of the user's own repository. Nothing here touches its files.
#pragma once

#include "config/settings.hpp"
#include "workspace/git.hpp"

namespace drudge {

// Whose base branch work is cut from. A remote's is as it was last fetched.
enum class Bases { local, remote };

// The local branches at one moment, from a single git command.
class Branches {
 public:
  // Throws Invalid when the directory is no repository, or has no commits.
  Branches(const fs::path& directory, const std::string& remote, Bases bases = Bases::local);

  // Empty when there is no such branch.
  Commit tip(const std::string& branch) const;
  Commit base_tip(const std::string& branch) const;
  // `wanted`; or else the remote's HEAD; or else the current branch. Throws Invalid when there is none.
  std::string base(const std::string& wanted) const;
  // Whether git could make a branch of this name.
  bool is_free(const std::string& branch) const;

 private:
  fs::path directory_;
  std::map<std::string, Commit> tips_;
  std::map<std::string, Commit> remote_tips_;
  std::string remote_head_;
  std::string current_;
};

bool uses_lfs(const Git& git);
// Throws OutsideFailure, naming the tool, when a checkout would need one that is not installed.
void require_tools(const Git& git);
// Throws Invalid when git does not know whose name to put on a commit.
void require_identity(const Git& git);

// The files that the work changes, among those that match `patterns` if there are any.
Strings changed_files(const Git& git, const Commit& from, const Commit& to, const Strings& patterns = {});
enum class Renames { found, split };
// From its base to its head, with the repository's path before each file's. `form` is such as "--stat".
std::string diff_of(const Git& git, const Change& change, const std::string& form,
                    Renames renames = Renames::found);
// Reads the branch again: its tip becomes the head, and the base follows what the work has merged in.
void refresh(const Git& git, Change& change);
// Does nothing if the branch has moved from `tip` or is checked out.
void delete_branch(const Git& git, const std::string& branch, const Commit& tip);

struct WorktreeEntry {
  fs::path path;
  Commit head;
  std::string branch;
};
std::vector<WorktreeEntry> list_worktrees(const Git& git);
bool is_checked_out(const Git& git, const std::string& branch);

}  // namespace drudge
