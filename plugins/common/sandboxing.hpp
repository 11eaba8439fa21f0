// What the sandbox plugins share: a request's mounts, and calls to the backend's own program.
#pragma once

#include <drudge/sandbox.hpp>

#include "common/machine.hpp"

namespace drudge::common {

struct Mount {
  fs::path source;
  fs::path target;
  bool writable = false;
  std::string purpose;
};

enum class Visitor { project, agent };

// Only the agent sees its own login and conversations.
std::vector<Mount> mounts_of(sdk::View request, Visitor visitor);
// Parents first, which is the order in which to mount them.
void sort_by_target(std::vector<Mount>& mounts);
// Makes the place of each mount that lies inside a writable one. What ran there earlier may have left a link
// in its way, which would lead the backend elsewhere.
void make_mount_points(const std::vector<Mount>& sorted);

// The reply to `plan`, for a backend with a read-only root and no capabilities.
sdk::Object boundary(const std::vector<Mount>& mounts, std::string_view network);

struct Outcome {
  std::int64_t exit_code = 0;
  std::string out;
  std::string err;

  bool ok() const { return exit_code == 0; }
  // The end of what it said.
  std::string complaint() const;
};

// Throws when the program cannot start or does not end in time.
Outcome run(sdk::Call& call, const Strings& argv);
// Its output. Fails the call with "cannot <action>: <its complaint>".
std::string must_run(sdk::Call& call, const Strings& argv, const std::string& action,
                     const std::string& hint);

// `-e NAME` for each of the command's variables, whose values a client then takes from its own environment.
Strings variable_flags(sdk::View command);
// The reply to `wrap` for such a client.
sdk::Object client_command(const Strings& argv, sdk::View command);

}  // namespace drudge::common
