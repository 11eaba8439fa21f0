// A file or folder that an agent needs in a sandbox. docs/plugins.md describes the roles.
#pragma once

#include "util/files.hpp"
#include "util/types.hpp"

namespace drudge {

enum class FileRole { shown, state, settings, login };
BOOST_DESCRIBE_ENUM(FileRole, shown, state, settings, login)

struct AgentFile {
  FileRole role = FileRole::shown;
  // The user's own.
  fs::path path;
  // Relative to the sandbox's home.
  fs::path inside;
  Strings keys;
  fs::path conversations;
};
BOOST_DESCRIBE_STRUCT(AgentFile, (), (role, path, inside, keys, conversations))

}  // namespace drudge
