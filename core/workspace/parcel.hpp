// A work tree's whole state as one commit, which is how it travels to another machine and back. The commit's
// tree holds the files, its first parent the index, and its message and other parents the rest.
#pragma once

#include "workspace/git.hpp"

namespace drudge {

struct Parcel {
  Commit files;
  // Empty on a branch that has no commit.
  Commit head;
  // Empty when HEAD is detached.
  std::string branch;
  Commit merging;
  std::string merge_message;
  // From the other machine only: its branches by name, its stashes, and the files of nested repositories.
  std::map<std::string, Commit> branches;
  std::vector<Commit> others;
};

// Sets the work tree, the index and HEAD of `here`. It moves the parcel's branch, if it has one.
void unpack(const Git& here, const Parcel& parcel);

// The copy of a work tree on another machine. Nothing that comes from it is trusted.
class DistantCopy {
 public:
  // `reach` runs a command there, at the counterpart of its directory.
  DistantCopy(Git here, Git::Wrap reach) : here_{std::move(here)}, reach_{std::move(reach)} {}

  // Makes its git directory anew but for the objects, with the settings of the user's `checkout`.
  void renew(const Git& checkout, const Strings& sparse) const;
  // Gives it the state of `here`, and the refs of these refspecs.
  void send(const Strings& refspecs) const;
  // Copies its state to `ref` in this repository, and checks each object.
  void fetch(const std::string& ref) const;

 private:
  Program script(const std::string& text, const Strings& arguments) const;

  Git here_;
  Git::Wrap reach_;
};

// Throws OutsideFailure when the commit is no parcel.
Parcel read_parcel(const Git& git, const Commit& commit);

}  // namespace drudge
