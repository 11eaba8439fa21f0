#include "plugin/sandbox.hpp"

#include "plugin/call.hpp"

namespace drudge {
namespace {

constexpr Duration probe_time = 30s;
constexpr Duration call_time = 2min;
// Making a sandbox may fetch an image.
constexpr Duration create_time = 10min;
constexpr Duration build_time = 1h;

// Each call sets the keys that are its own.
struct Answer {
  Health health = Health::unchecked;
  std::string id;
  std::string image;
  Strings argv;
  bool removed = false;
};
BOOST_DESCRIBE_STRUCT(Answer, (), (health, id, image, argv, removed))

const drudge_sandbox& table_of(const Plugin& plugin) { return plugin.table<drudge_sandbox>(DRUDGE_SANDBOX); }

drudge_function extra(const Plugin& plugin, const char* id) {
  const auto* table = plugin.optional_table<drudge_sandbox_extra>(id);
  return table != nullptr ? table->call : nullptr;
}

drudge_function ability(const Plugin& plugin, const char* id, std::string_view what) {
  if (const drudge_function function = extra(plugin, id)) return function;
  throw Invalid{fmt::format("the sandbox {} cannot {}", plugin.file().name, what),
                Hint{"set sandbox.backend to one that can"}};
}

json::Value with(const SandboxSpec& spec, const Passage& passage, const char* key = "command",
                 json::Value value = {}) {
  json::Value request = json::from(spec);
  request.get_object().insert(
      {{"command_network", passage.network}, {"for_agent", passage.for_agent}, {"dry_run", passage.dry_run}});
  request.get_object()["hosts"] = json::from(passage.hosts);
  request.get_object()[key] = std::move(value);
  return request;
}

}  // namespace

Sandbox::Sandbox(const PluginPath& plugins, SandboxSpec spec)
    : spec_{std::move(spec)},
      plugin_{plugins.load(PluginKind::sandbox, spec_.plugin.empty() ? spec_.backend : spec_.plugin)} {}

SandboxTraits Sandbox::describe() const {
  return ask<SandboxTraits>(plugin_, table_of(plugin_).describe, spec_, call_time);
}

std::string Sandbox::create() const {
  return ask<Answer>(plugin_, table_of(plugin_).create, spec_, create_time).id;
}

Health Sandbox::inspect() const {
  return ask<Answer>(plugin_, table_of(plugin_).inspect, spec_, call_time).health;
}

Program Sandbox::wrap(const Program& command, const Passage& passage) const {
  return ask<Program>(plugin_, table_of(plugin_).wrap, with(spec_, passage, "command", json::from(command)),
                      call_time);
}

void Sandbox::kill() const { ask<Answer>(plugin_, table_of(plugin_).kill, spec_, call_time); }

bool Sandbox::destroy() const {
  return ask<Answer>(plugin_, table_of(plugin_).destroy, spec_, call_time).removed;
}

SandboxFacts Sandbox::probe() const {
  const drudge_function function = extra(plugin_, DRUDGE_SANDBOX_PROBE);
  return function != nullptr ? ask<SandboxFacts>(plugin_, function, spec_, probe_time) : SandboxFacts{};
}

SandboxPlan Sandbox::plan() const {
  return ask<SandboxPlan>(plugin_, ability(plugin_, DRUDGE_SANDBOX_PLAN, "say what it would make"), spec_,
                          call_time);
}

std::string Sandbox::build(const ImageAgent& agent) const {
  return ask<Answer>(plugin_, ability(plugin_, DRUDGE_SANDBOX_BUILD, "build an image"),
                     with(spec_, {}, "build", json::from(agent)), build_time)
      .image;
}

bool Sandbox::has_own_policy() const { return extra(plugin_, DRUDGE_SANDBOX_ADMIT) != nullptr; }

void Sandbox::admit(const Passage& passage) const {
  ask<Answer>(plugin_, extra(plugin_, DRUDGE_SANDBOX_ADMIT), with(spec_, passage), call_time);
}

bool Sandbox::has_own_login() const { return extra(plugin_, DRUDGE_SANDBOX_LOGIN) != nullptr; }

Strings Sandbox::login(const std::string& provider, const Passage& passage) const {
  return ask<Answer>(plugin_, extra(plugin_, DRUDGE_SANDBOX_LOGIN),
                     with(spec_, passage, "provider", json::from(provider)), create_time)
      .argv;
}

}  // namespace drudge
