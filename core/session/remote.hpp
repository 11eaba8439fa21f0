// The way to a sandbox on another machine. A folder there stands for the project's .drudge/, and each command
// runs over a link of the relay's.
#pragma once

#include "plugin/sandbox.hpp"

namespace drudge {

// A file or folder that crosses while a command runs.
struct Mirror {
  enum class Way { send, fetch, watch, share };
  Way way = Way::send;
  fs::path here;
  // As this machine would name it. Empty for the same as `here`.
  fs::path there;
};
BOOST_DESCRIBE_ENUM(Mirror::Way, send, fetch, watch, share)

// Puts the relay there unless it has it already.
void install_link(const Sandbox& sandbox);
// For a sandbox that has been made anew or destroyed.
void forget_link(const SandboxSpec& spec);

// The path under which the sandbox knows one of this machine's.
fs::path path_inside(const SandboxSpec& spec, const fs::path& path);

// The command that runs this one there. Its directory is made if it is missing.
Program over_link(const Sandbox& sandbox, Program command, const Passage& passage,
                  const std::vector<Mirror>& mirrors);
// Whether a stream has dropped since the last call.
bool take_drop_mark(const SandboxSpec& spec);

}  // namespace drudge
