// Reads and writes commits in the user's repository, without a work tree.
#pragma once

#include "model/change.hpp"
#include "workspace/git.hpp"

namespace drudge {

struct CommitData {
  std::string tree;
  std::vector<Commit> parents;
  std::string message;
  // GIT_AUTHOR_NAME and the like; empty for the user, now.
  Environment author;
  bool is_signed = false;
};

CommitData read_commit(const Git& git, const Commit& commit);
// Parents first.
std::vector<Commit> commits_between(const Git& git, const Commit& base, const Commit& head,
                                    const Strings& options = {});

// Signs where the repository sets commit.gpgsign.
class CommitWriter {
 public:
  explicit CommitWriter(const Git& git);

  bool signs() const { return signs_; }
  // Throws OutsideFailure when signing fails, or waits for a passphrase that nobody types.
  Commit write(const CommitData& data) const;

 private:
  Git git_;
  bool signs_;
};

// The message without the lines that any of the patterns matches, in any letter case.
std::string without_attribution(const std::string& message, const Strings& patterns);

// Rewrites the Change's commits that need it: those with attribution, with files under .drudge/, or without a
// signature that the repository asks for. Returns the new head, and moves no ref.
Commit polish(const Git& git, const Change& change, const Strings& attribution);

}  // namespace drudge
