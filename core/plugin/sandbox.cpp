#include "plugin/sandbox.hpp"

#include "plugin/call.hpp"

namespace drudge {
namespace {

constexpr Duration call_time = 2min;
// Making a sandbox may fetch an image.
constexpr Duration create_time = 10min;

struct Inspection {
  Health health = Health::unchecked;
};
BOOST_DESCRIBE_STRUCT(Inspection, (), (health))

struct WrapRequest : SandboxSpec {
  Program command;
};
BOOST_DESCRIBE_STRUCT(WrapRequest, (SandboxSpec), (command))

const drudge_sandbox& table_of(const Plugin& plugin) { return plugin.table<drudge_sandbox>(DRUDGE_SANDBOX); }

}  // namespace

Sandbox::Sandbox(const PluginPath& plugins, SandboxSpec spec)
    : spec_{std::move(spec)}, plugin_{plugins.load(PluginKind::sandbox, spec_.backend)} {}

SandboxTraits Sandbox::describe() const {
  return ask<SandboxTraits>(plugin_, table_of(plugin_).describe, spec_, call_time);
}

void Sandbox::create() const { ask<RawJson>(plugin_, table_of(plugin_).create, spec_, create_time); }

Health Sandbox::inspect() const {
  return ask<Inspection>(plugin_, table_of(plugin_).inspect, spec_, call_time).health;
}

Program Sandbox::wrap(const Program& command) const {
  return ask<Program>(plugin_, table_of(plugin_).wrap, WrapRequest{spec_, command}, call_time);
}

void Sandbox::kill() const { ask<RawJson>(plugin_, table_of(plugin_).kill, spec_, call_time); }

void Sandbox::destroy() const { ask<RawJson>(plugin_, table_of(plugin_).destroy, spec_, call_time); }

}  // namespace drudge
