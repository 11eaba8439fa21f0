// A harness plugin, typed. docs/plugins.md describes the fields.
#pragma once

#include "model/agent_event.hpp"
#include "plugin/agent_file.hpp"
#include "plugin/options.hpp"
#include "util/process.hpp"

namespace drudge {

enum class ResumeAbility { none, same_directory, anywhere };
BOOST_DESCRIBE_ENUM(ResumeAbility, none, same_directory, anywhere)

enum class BillingKind { unknown, none, subscription, api_key, other };
BOOST_DESCRIBE_ENUM(BillingKind, unknown, none, subscription, api_key, other)

struct Billing {
  BillingKind kind = BillingKind::unknown;
  std::string why;
};
BOOST_DESCRIBE_STRUCT(Billing, (), (kind, why))

// Where a harness looks for the user's settings and login. With neither, it reads no file.
struct Surroundings {
  fs::path project;
  Environment env;
};
BOOST_DESCRIBE_STRUCT(Surroundings, (), (project, env))

struct HarnessTraits {
  std::string program;
  std::string install;
  ResumeAbility resume = ResumeAbility::none;
  bool read_only = false;
  bool reports_cost = false;
  Strings variables;
  Strings locations;
  Strings hosts;
  std::vector<AgentFile> files;
  Strings bundles;
  std::string provider;
  Strings login;
  Billing billing;
  Prices prices;
  Strings attribution;
};
BOOST_DESCRIBE_STRUCT(HarnessTraits, (),
                      (program, install, resume, read_only, reports_cost, variables, locations, hosts, files,
                       bundles, provider, login, billing, prices, attribution))

enum class Access { read_only, edit, full };
BOOST_DESCRIBE_ENUM(Access, read_only, edit, full)

struct Resume {
  std::string id;
  RawJson state;
};
BOOST_DESCRIBE_STRUCT(Resume, (), (id, state))

struct AgentRequest {
  fs::path program;
  std::string prompt;
  fs::path workspace;
  std::vector<fs::path> git_dirs;
  fs::path scratch;
  Access permissions = Access::edit;
  Strings allowed_commands;
  Environment env;
  std::optional<Resume> resume;
  bool isolated = false;
  std::map<std::string, fs::path> kept;
};
BOOST_DESCRIBE_STRUCT(AgentRequest, (),
                      (program, prompt, workspace, git_dirs, scratch, permissions, allowed_commands, env,
                       resume, isolated, kept))

// A plugin with the name and the checked options that the user gave it.
struct HarnessChoice {
  PluginFile plugin;
  std::string name;
  Options options;
};
BOOST_DESCRIBE_STRUCT(HarnessChoice, (), (plugin, name, options))

class Harness {
 public:
  explicit Harness(HarnessChoice choice);

  const HarnessChoice& choice() const { return choice_; }
  const Plugin& plugin() const { return plugin_; }
  HarnessTraits describe(const Surroundings& surroundings = {}) const;
  // The command with which a person opens the conversation; empty when the harness has none.
  Strings attach(const AgentRequest& request) const;

 private:
  HarnessChoice choice_;
  Plugin plugin_;
};

enum class Channel { out = 1, err = 2 };

}  // namespace drudge
