// What a Drudger's sandbox shows, and what its commands may reach. Laying it out changes nothing.
#pragma once

#include "session/plan.hpp"
#include "session/site.hpp"

namespace drudge {

// A name for the project that is fit for a container or an image.
std::string sandbox_prefix(const fs::path& root);

// A harness's hosts and sandbox.allow_hosts, each as HOST or HOST:PORT.
Strings allowed_hosts(Strings hosts, const Settings& settings);
// Throws Invalid when a path of sandbox.read_only is missing, or holds the user's home or drudge's.
void check_shown_paths(const Settings& settings, const fs::path& root, const fs::path& home);

// Fills in the plan's sandbox and passages, as far as they are the same on every Drudger.
void lay_out(Plan& plan, const Site& site, const Project& project);
// Adds the agent. Returns its program, as the sandbox finds it.
fs::path lodge(Plan& plan, const Site& site, const Project& project, const Harness& harness,
               const HarnessTraits& traits);
// Adds what is the Drudger's own. A check leaves the agent of the `earlier` sandbox in it, which saves a
// rebuild.
void place_sandbox(Plan& plan, const std::optional<SandboxSpec>& earlier);

// Where the agent works: the workspace, or its second path, which is the same on every Drudger.
fs::path agent_directory(const SandboxSpec& spec);

// What `sandbox build` made for a harness from the project's image. Empty when there is none.
std::string built_image(const fs::path& home, const SandboxSpec& spec, const std::string& harness);
void record_built_image(const fs::path& home, const SandboxSpec& spec, const std::string& harness,
                        const std::string& image);

}  // namespace drudge
