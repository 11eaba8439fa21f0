// A sandbox plugin, typed. docs/plugins.md describes the fields.
#pragma once

#include "model/health.hpp"
#include "plugin/agent_file.hpp"
#include "plugin/options.hpp"
#include "util/process.hpp"

namespace drudge {

struct SandboxTraits {
  bool isolated = false;
  Strings networks;
  // `auto` takes the lowest that works. 0 keeps it out.
  int rank = 0;
  // Its programs come from an image, not from the host.
  bool uses_image = false;
  std::string image;
  // Empty for the user's own path.
  fs::path home;
  // It shows folders only, and each at its own path.
  bool same_paths = false;
  // It is on another machine, and shows no path of this one.
  bool remote = false;
};
BOOST_DESCRIBE_STRUCT(SandboxTraits, (),
                      (isolated, networks, rank, uses_image, image, home, same_paths, remote))

enum class MountMode { ro, rw };
BOOST_DESCRIBE_ENUM(MountMode, ro, rw)

struct Mount {
  fs::path source;
  fs::path target;
  MountMode mode = MountMode::ro;
  std::string purpose;
};
BOOST_DESCRIBE_STRUCT(Mount, (), (source, target, mode, purpose))

// Empty text and 0 are no limit.
struct Resources {
  std::string memory;
  double cpus = 0;
  int pids = 0;
};
BOOST_DESCRIBE_STRUCT(Resources, (), (memory, cpus, pids))

// What a sandbox holds for its agent alone.
struct Lodging {
  std::string plugin;
  // As the sandbox finds it.
  std::string program;
  std::vector<Mount> mounts;
  // The host's side of each folder that the project's sandboxes share, by its place in the home.
  std::map<std::string, fs::path> kept;
  // Those that are copied in.
  std::vector<AgentFile> files;
  // Held while a login is copied.
  fs::path login_lock;
};
BOOST_DESCRIBE_STRUCT(Lodging, (), (plugin, program, mounts, kept, files, login_lock))

// One Drudger's sandbox.
struct SandboxSpec {
  // The user's name for it, and the plugin behind that.
  std::string backend;
  std::string plugin;
  bool automatic = false;
  SandboxTraits traits;
  Options options;
  std::string name;
  fs::path project;
  fs::path workspace;
  // For the plugin's own files. The sandbox does not see it.
  fs::path state;
  fs::path relay;
  fs::path home;
  // The agent's, and those that other commands need.
  std::string network;
  Strings networks;
  std::string image;
  Resources resources;
  std::vector<Mount> mounts;
  std::vector<fs::path> hidden;
  Environment environment;
  Lodging agent;
};
BOOST_DESCRIBE_STRUCT(SandboxSpec, (),
                      (backend, plugin, automatic, traits, options, name, project, workspace, state, relay,
                       home, network, networks, image, resources, mounts, hidden, environment, agent))

// What one command may reach.
struct Passage {
  std::string network;
  // Under the network `model`.
  Strings hosts;
  bool for_agent = false;
  bool dry_run = false;
  // For drudge's own git, after which the host touches the workspace's files.
  bool ends_leftovers = false;
};
BOOST_DESCRIBE_STRUCT(Passage, (), (network, hosts, for_agent, dry_run, ends_leftovers))

struct SandboxFacts {
  std::string version;
  // The members of Resources that it enforces.
  Strings limits;
};
BOOST_DESCRIBE_STRUCT(SandboxFacts, (), (version, limits))

struct Boundary {
  Strings writable_paths;
  Strings read_only_paths;
  std::string network;
  std::string root_filesystem;
  Strings capabilities_dropped;
};
BOOST_DESCRIBE_STRUCT(Boundary, (),
                      (writable_paths, read_only_paths, network, root_filesystem, capabilities_dropped))

struct SandboxPlan {
  Strings argv;
  std::string image;
  Strings limits;
  Boundary boundary;
};
BOOST_DESCRIBE_STRUCT(SandboxPlan, (), (argv, image, limits, boundary))

// The agent for an image: copied from `bundle`, a program or a folder with one at `entry`; or else installed.
struct ImageAgent {
  std::string program;
  std::string install;
  fs::path bundle;
  fs::path entry;
};
BOOST_DESCRIBE_STRUCT(ImageAgent, (), (program, install, bundle, entry))

class Sandbox {
 public:
  Sandbox(const PluginPath& plugins, SandboxSpec spec);

  const SandboxSpec& spec() const { return spec_; }
  bool is_isolated() const { return spec_.traits.isolated; }
  bool is_remote() const { return spec_.traits.remote; }
  // Whether what runs inside can write the workspace on this machine, git directory and all.
  bool encloses_workspace() const { return is_isolated() && !is_remote(); }
  SandboxTraits describe() const;
  // Returns the backend's id for it.
  std::string create() const;
  Health inspect() const;
  Program wrap(const Program& command, const Passage& passage) const;
  void kill() const;
  // Whether there was one.
  bool destroy() const;

  // Throws OutsideFailure when it does not work on this machine.
  SandboxFacts probe() const;
  // These two throw Invalid when the plugin lacks the ability. `build` returns the image's name.
  SandboxPlan plan() const;
  std::string build(const ImageAgent& agent) const;
  bool has_own_policy() const;
  void admit(const Passage& passage) const;
  bool has_own_login() const;
  Strings login(const std::string& provider, const Passage& passage) const;

 private:
  SandboxSpec spec_;
  Plugin plugin_;
};

}  // namespace drudge
