// A sandbox plugin, typed. docs/plugins.md describes the fields.
#pragma once

#include "model/health.hpp"
#include "plugin/options.hpp"
#include "util/process.hpp"

namespace drudge {

struct SandboxTraits {
  bool isolated = false;
  Strings networks;
};
BOOST_DESCRIBE_STRUCT(SandboxTraits, (), (isolated, networks))

// One Drudger's sandbox.
struct SandboxSpec {
  std::string backend;
  std::string name;
  fs::path workspace;
  std::string network;
  Options options;

  bool operator==(const SandboxSpec&) const = default;
};
BOOST_DESCRIBE_STRUCT(SandboxSpec, (), (backend, name, workspace, network, options))

class Sandbox {
 public:
  Sandbox(const PluginPath& plugins, SandboxSpec spec);

  const SandboxSpec& spec() const { return spec_; }
  SandboxTraits describe() const;
  void create() const;
  Health inspect() const;
  Program wrap(const Program& command) const;
  void kill() const;
  void destroy() const;

 private:
  SandboxSpec spec_;
  Plugin plugin_;
};

}  // namespace drudge
