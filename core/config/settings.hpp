// The settings, typed. Their defaults are in config/defaults.toml, and docs/settings.md explains them.
#pragma once

#include "model/change.hpp"
#include "model/target.hpp"
#include "model/usage.hpp"
#include "util/error.hpp"
#include "util/files.hpp"

namespace drudge {

struct ProjectSettings {
  std::string name;
  std::string branch;
};
BOOST_DESCRIBE_STRUCT(ProjectSettings, (), (name, branch))

struct RepositorySettings {
  std::string path = ".";
  std::string base;
  std::string remote = "origin";
  Strings setup;
  Strings copy;
  Strings verify;
  Strings sparse;
};
BOOST_DESCRIBE_STRUCT(RepositorySettings, (), (path, base, remote, setup, copy, verify, sparse))

enum class Permissions { auto_, edit, full };
BOOST_DESCRIBE_ENUM(Permissions, auto_, edit, full)

struct AgentSettings {
  std::string harness;
  Permissions permissions{};
  Strings allow_commands;
  Strings env;
  fs::path prompt;
  bool strip_attribution{};
  bool routing{};
};
BOOST_DESCRIBE_STRUCT(AgentSettings, (),
                      (harness, permissions, allow_commands, env, prompt, strip_attribution, routing))

struct RoutingSettings {
  bool allow_paid{};
  std::vector<Target> targets;
};
BOOST_DESCRIBE_STRUCT(RoutingSettings, (), (allow_paid, targets))

struct SandboxSettings {
  std::string backend;
  // Empty for the backend's own default.
  std::string network;
};
BOOST_DESCRIBE_STRUCT(SandboxSettings, (), (backend, network))

struct ForgeSettings {
  std::string kind;
};
BOOST_DESCRIBE_STRUCT(ForgeSettings, (), (kind))

enum class MergePolicy { manual, auto_ };
BOOST_DESCRIBE_ENUM(MergePolicy, manual, auto_)

struct MergeSettings {
  MergePolicy policy{};
  MergeMethod method{};
  bool resolve_conflicts{};
  Strings protected_;
};
BOOST_DESCRIBE_STRUCT(MergeSettings, (), (policy, method, resolve_conflicts, protected_))

// 0 turns a limit off.
struct Limits {
  int drudgers{};
  int attempts{};
  Duration first_output{};
  Duration quiet{};
  Duration run_time{};
  Duration check_time{};
  Money task_cost_usd;
  std::int64_t context_bytes{};
};
BOOST_DESCRIBE_STRUCT(Limits, (),
                      (drudgers, attempts, first_output, quiet, run_time, check_time, task_cost_usd,
                       context_bytes))

struct Ceilings {
  int drudgers{};
};
BOOST_DESCRIBE_STRUCT(Ceilings, (), (drudgers))

// What only config.toml may set.
struct MachineSettings {
  fs::path env_file;
  Strings withheld_env;
  int first_port{};
  Ceilings ceilings;
};
BOOST_DESCRIBE_STRUCT(MachineSettings, (), (env_file, withheld_env, first_port, ceilings))

// A plugin's own table, which only the plugin can check.
using PluginTable = std::map<std::string, RawJson>;

struct Settings : MachineSettings {
  ProjectSettings project;
  std::vector<RepositorySettings> repositories;
  AgentSettings agent;
  std::map<std::string, PluginTable> agents;
  Prices prices;
  RoutingSettings routing;
  SandboxSettings sandbox;
  ForgeSettings forge;
  MergeSettings merge;
  Limits limits;

  // For each key that a file sets, such as "limits.quiet" or "repositories[0].base": "<file>:<line>".
  std::map<std::string, std::string> origins;

  // Null when the project has no such repository.
  const RepositorySettings* repository(std::string_view path) const;
  // Throws Invalid, led by the file and line that set `key`.
  [[noreturn]] void refuse(const std::string& key, std::string_view message, Hint hint = {}) const;
};
BOOST_DESCRIBE_STRUCT(Settings, (MachineSettings),
                      (project, repositories, agent, agents, prices, routing, sandbox, forge, merge, limits))

}  // namespace drudge
