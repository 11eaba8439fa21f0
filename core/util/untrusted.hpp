// Files below a directory that someone untrusted can write to, where any name may be a link or a pipe. The
// directory itself and its parent must be out of their reach.
#pragma once

#include "util/files.hpp"

namespace drudge {

// Whether `relative` names a place inside `root` to which only real directories lead.
bool is_plainly_inside(const fs::path& root, const fs::path& relative);
// Makes real directories of `relative`, in place of whatever else is in the way.
void make_way(const fs::path& root, const fs::path& relative);
// Empty for anything but a regular file of at most `limit` bytes.
std::string read_plain_file(const fs::path& path, std::size_t limit);
// Puts a file for its owner alone in the place of whatever has that name.
void put_file(const fs::path& root, const fs::path& relative, std::string_view bytes);
// Removes whatever has that name.
void take_out(const fs::path& root, const fs::path& relative);

// Removes a tree, also where its directories are read-only.
void remove_tree(const fs::path& path);
// Leaves the directory itself, since a sandbox may be showing it.
void empty_directory(const fs::path& path);

}  // namespace drudge
