// The settings, typed. Their defaults are in config/defaults.toml, and docs/settings.md explains them.
#pragma once

#include "model/ceiling.hpp"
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
  Strings fallback;
  Permissions permissions{};
  Strings allow_commands;
  Strings env;
  fs::path prompt;
  bool strip_attribution{};
  bool routing{};
  bool plan_first{};
};
BOOST_DESCRIBE_STRUCT(AgentSettings, (),
                      (harness, fallback, permissions, allow_commands, env, prompt, strip_attribution,
                       routing, plan_first))

struct RoutingSettings {
  bool allow_paid{};
  std::vector<Target> targets;
};
BOOST_DESCRIBE_STRUCT(RoutingSettings, (), (allow_paid, targets))

struct SandboxSettings {
  std::string backend;
  // Empty for their defaults, which depend on the backend.
  std::string network;
  std::string setup_network;
  std::string verify_network;
  Strings allow_hosts;
  Strings read_only;
  std::string image;
  std::string memory;
  double cpus{};
  int pids{};
  std::string staging;
  // Variables that name a cache, and the folder of each.
  std::map<std::string, std::string> caches;
};
BOOST_DESCRIBE_STRUCT(SandboxSettings, (),
                      (backend, network, setup_network, verify_network, allow_hosts, read_only, image, memory,
                       cpus, pids, staging, caches))

struct ForgeSettings {
  std::string kind;
  Duration poll{};
  Duration checks_grace{};
  Duration ci_time{};
  Duration settle{};
  bool heal_ci{};
  int reruns{};
  bool feedback{};
  bool draft{};
  bool delete_branches{};
  Strings trusted;
  Strings bots;
  std::string queue_label;
  Strings auto_labels;
  Strings auto_authors;
  Strings skip_labels;

  bool is_local() const { return kind.empty() || lower(kind) == "local"; }
};
BOOST_DESCRIBE_STRUCT(ForgeSettings, (),
                      (kind, poll, checks_grace, ci_time, settle, heal_ci, reruns, feedback, draft,
                       delete_branches, trusted, bots, queue_label, auto_labels, auto_authors, skip_labels))

struct Credentials {
  std::string url;
  std::string token_env;
  // A shell command, or a program with its arguments.
  RawJson token_command;
  fs::path ca_file;
  std::string webhook_secret_env;
};
BOOST_DESCRIBE_STRUCT(Credentials, (), (url, token_env, token_command, ca_file, webhook_secret_env))

enum class Labeller { off, keywords, agent };
BOOST_DESCRIBE_ENUM(Labeller, off, keywords, agent)

struct TriageSettings {
  Labeller label{};
  Strings labels;
  bool screen{};
};
BOOST_DESCRIBE_STRUCT(TriageSettings, (), (label, labels, screen))

struct ReviewSettings {
  bool judge{};
  bool audit{};
  // Empty for the Task's own.
  std::string audit_harness;
  std::string audit_model;
  bool audit_fix{};
  bool guard_tests{};
};
BOOST_DESCRIBE_STRUCT(ReviewSettings, (), (judge, audit, audit_harness, audit_model, audit_fix, guard_tests))

enum class MergePolicy { manual, auto_ };
BOOST_DESCRIBE_ENUM(MergePolicy, manual, auto_)

struct MergeSettings {
  MergePolicy policy{};
  MergeMethod method{};
  bool resolve_conflicts{};
  bool stack{};
  Strings protected_;
};
BOOST_DESCRIBE_STRUCT(MergeSettings, (), (policy, method, resolve_conflicts, stack, protected_))

struct ReleaseSettings {
  bool auto_{};
  std::string tag_prefix;
  // What only the agent of `release run` gets.
  Strings env;
  Strings allow_hosts;
};
BOOST_DESCRIBE_STRUCT(ReleaseSettings, (), (auto_, tag_prefix, env, allow_hosts))

struct AdrSettings {
  Strings paths;
  bool gate{};
};
BOOST_DESCRIBE_STRUCT(AdrSettings, (), (paths, gate))

enum class HookMoment { session, merge };
BOOST_DESCRIBE_ENUM(HookMoment, session, merge)

struct HookSettings {
  std::vector<HookMoment> on;
  std::string run;
  Duration time = 1min;
  // Unless this is empty, the hook runs only where one of these paths exists.
  Strings if_exists;
  bool enabled = true;
};
BOOST_DESCRIBE_STRUCT(HookSettings, (), (on, run, time, if_exists, enabled))

struct SchedulerSettings {
  bool serial{};
};
BOOST_DESCRIBE_STRUCT(SchedulerSettings, (), (serial))

// 0 turns a limit off.
struct Limits {
  int drudgers{};
  int attempts{};
  Duration first_output{};
  Duration quiet{};
  Duration run_time{};
  Duration check_time{};
  Money task_cost_usd;
  Money daily_cost_usd;
  Money monthly_cost_usd;
  std::int64_t context_bytes{};
};
BOOST_DESCRIBE_STRUCT(Limits, (),
                      (drudgers, attempts, first_output, quiet, run_time, check_time, task_cost_usd,
                       daily_cost_usd, monthly_cost_usd, context_bytes))

struct Ceilings {
  int drudgers{};
  Money task_cost_usd;
  Money daily_cost_usd;
  Money monthly_cost_usd;
};
BOOST_DESCRIBE_STRUCT(Ceilings, (), (drudgers, task_cost_usd, daily_cost_usd, monthly_cost_usd))

// A plugin's own table, which only the plugin can check.
using PluginTable = std::map<std::string, RawJson>;

struct HttpSettings {
  // Further names under which the daemon is reached.
  Strings hosts;
  Duration request_time{};
};
BOOST_DESCRIBE_STRUCT(HttpSettings, (), (hosts, request_time))

struct BackupSettings {
  bool daily{};
  int keep_days{};
};
BOOST_DESCRIBE_STRUCT(BackupSettings, (), (daily, keep_days))

struct RetentionSettings {
  int days{};
};
BOOST_DESCRIBE_STRUCT(RetentionSettings, (), (days))

// What only config.toml may set.
struct MachineSettings {
  fs::path env_file;
  Strings withheld_env;
  int first_port{};
  bool allow_remote_config{};
  Ceilings ceilings;
  HttpSettings http;
  BackupSettings backup;
  RetentionSettings retention;
  std::vector<PluginTable> notify;
  std::vector<Credentials> credentials;
};
BOOST_DESCRIBE_STRUCT(MachineSettings, (),
                      (env_file, withheld_env, first_port, allow_remote_config, ceilings, http, backup,
                       retention, notify, credentials))

struct Settings : MachineSettings {
  ProjectSettings project;
  std::vector<RepositorySettings> repositories;
  AgentSettings agent;
  std::map<std::string, PluginTable> agents;
  Prices prices;
  RoutingSettings routing;
  SandboxSettings sandbox;
  std::map<std::string, PluginTable> sandboxes;
  TriageSettings triage;
  ReviewSettings review;
  ForgeSettings forge;
  MergeSettings merge;
  std::vector<PluginTable> deployments;
  ReleaseSettings release;
  AdrSettings adr;
  std::map<std::string, HookSettings> hooks;
  SchedulerSettings scheduler;
  Limits limits;

  // For each key that a file sets, such as "limits.quiet" or "repositories[0].base": "<file>:<line>".
  std::map<std::string, std::string> origins;

  // The lower of the project's and the machine's; 0 when there is neither.
  Money task_cost_limit() const;
  // The daily and monthly limits that are on.
  std::vector<Ceiling> cost_ceilings() const;
  // Null when the project has no such repository.
  const RepositorySettings* repository(std::string_view path) const;
  // Throws Invalid, led by the file and line that set `key`.
  [[noreturn]] void refuse(const std::string& key, std::string_view message, Hint hint = {}) const;
};
BOOST_DESCRIBE_STRUCT(Settings, (MachineSettings),
                      (project, repositories, triage, review, agent, agents, prices, routing, sandbox,
                       sandboxes, forge, merge, deployments, release, adr, hooks, scheduler, limits))

}  // namespace drudge
