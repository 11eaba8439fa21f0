// The names of things, as types that do not mix.
#pragma once

#include <cstdint>

#include "util/types.hpp"

namespace drudge {

using TaskId = Name<struct TaskTag>;
using SessionId = Name<struct SessionTag>;
// A full object name in git. Empty when there is none.
using Commit = Name<struct CommitTag>;
using ProjectId = std::int64_t;

inline std::string abbreviated(const Commit& commit) { return commit.text.substr(0, 10); }

}  // namespace drudge
