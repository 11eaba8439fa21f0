// Finds what of the host a sandbox must show, so that the programs on PATH work in it.
#pragma once

#include "common/machine.hpp"

namespace drudge::bwrap {

// The folders that every sandbox shows, where the host has them.
const std::vector<std::filesystem::path>& system_folders();

// Paths outside those folders, none of which lies within another: what is on PATH, these `programs`, and the
// libraries beside them. None is, or holds, the home directory or a `hidden` path.
std::vector<std::filesystem::path> toolchain_paths(const std::vector<std::filesystem::path>& programs,
                                                   const std::vector<std::filesystem::path>& hidden);

}  // namespace drudge::bwrap
