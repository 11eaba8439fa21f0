// What the user's repository lends to a borrowed clone. All of this reads the user's side only.
#pragma once

#include "workspace/git.hpp"

namespace drudge {

// The path that one of git's pointer files holds; empty when there is no such file.
fs::path read_pointer(const fs::path& file, std::string_view prefix);
// The git directory that all work trees of a checkout share.
fs::path common_directory_of(const fs::path& checkout);

// The folders that a sandbox must show for a clone of the checkout and its submodules. They hold only
// objects.
std::vector<fs::path> object_folders(const fs::path& checkout);

// Makes, for each submodule that the checkout has, an empty repository that borrows its objects, at the same
// place below `folder`. Cloning from that shows nothing of the submodule's own settings.
void lend_submodules(const fs::path& checkout, const fs::path& folder);

struct LentSettings {
  // As a file of git settings: the user's name, and what decides how files are checked out and merged.
  // Nothing that names a remote, a credential or a key.
  std::string text;
  // These describe the repository itself.
  std::string format;
  fs::path hooks;
  std::string excludes;
  std::string attributes;
};
LentSettings read_lent_settings(const Git& origin);

// A submodule's settings file, with only what says where it is and where it comes from.
std::string plain_settings(const Git& origin, const fs::path& file);

}  // namespace drudge
