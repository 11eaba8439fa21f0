#include "session/variables.hpp"

#include "config/paths.hpp"
#include "session/liveness.hpp"
#include "session/proxy.hpp"
#include "workspace/git.hpp"

namespace drudge {
namespace {

// What programs need to find themselves, their language and the user's name in git.
const Strings everyday_variables{"PATH",
                                 "HOME",
                                 "USER",
                                 "LOGNAME",
                                 "SHELL",
                                 "TMPDIR",
                                 "TZ",
                                 "LANG",
                                 "LANGUAGE",
                                 "LC_*",
                                 "XDG_CACHE_HOME",
                                 "XDG_CONFIG_HOME",
                                 "XDG_DATA_HOME",
                                 "XDG_STATE_HOME",
                                 "SSL_CERT_FILE",
                                 "SSL_CERT_DIR",
                                 "NODE_EXTRA_CA_CERTS",
                                 "GIT_AUTHOR_NAME",
                                 "GIT_AUTHOR_EMAIL",
                                 "GIT_COMMITTER_NAME",
                                 "GIT_COMMITTER_EMAIL",
                                 "EMAIL",
                                 "GIT_CONFIG_GLOBAL",
                                 "GIT_CONFIG_SYSTEM",
                                 "GIT_CONFIG_NOSYSTEM"};

Environment passed_in(const Plan& plan, const Strings& names) {
  return without(select(current_environment(), names), plan.withheld_variables);
}

// A sandbox has its own paths, and its own way out.
Environment everyday_environment(const Plan& plan) {
  Environment env = passed_in(plan, everyday_variables);
  const SandboxSpec& spec = plan.sandbox;
  if (!spec.traits.remote) env.merge(passed_in(plan, proxy_variables));
  if (!spec.traits.isolated) return env;
  env = without(std::move(env), {"PATH", "TMPDIR", "XDG_*", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"});
  if (spec.traits.uses_image) env = without(std::move(env), {"SHELL", "LANG", "LANGUAGE", "LC_*"});
  if (spec.traits.same_paths || spec.traits.remote)
    env = without(std::move(env), {"SSL_CERT_*", "NODE_EXTRA_CA_CERTS"});
  return overlay(std::move(env), spec.environment);
}

}  // namespace

Environment command_environment(const Plan& plan) {
  Environment env =
      overlay(overlay(everyday_environment(plan), passed_in(plan, plan.variables)),
              {{"DRUDGE_TASK_ID", plan.task.text},
               {session_variable, plan.session.text},
               {"DRUDGE_SESSION_KIND", name_of(plan.kind)},
               {"DRUDGE_PORT", std::to_string(plan.port)},
               {"GIT_CEILING_DIRECTORIES", ProjectPaths{plan.root}.workspace(plan.slot).parent_path()},
               {"GIT_TERMINAL_PROMPT", "0"},
               {"GIT_EDITOR", "true"}});
  // Commits are signed afterwards, on the host, so that no agent needs the key or waits for a passphrase.
  add_git_setting(env, "commit.gpgsign", "false");
  // A background gc would be killed with the Session, and leave its locks in the user's repository.
  add_git_setting(env, "gc.auto", "0");
  add_git_setting(env, "maintenance.auto", "false");
  return env;
}

Environment agent_environment(const Plan& plan, Environment commands) {
  commands.merge(passed_in(plan, plan.agent->variables));
  if (plan.kind != SessionKind::release) return commands;
  // Those of release.env are withheld from all else, and only they are in both lists.
  for (const std::string& name : plan.agent->variables) {
    if (contains(plan.withheld_variables, name)) commands.merge(select(current_environment(), {name}));
  }
  return commands;
}

void require_variables(const Settings& settings) {
  const Environment all = current_environment();
  for (const std::string& name : settings.agent.env) {
    if (all.contains(name)) continue;
    settings.refuse("agent.env", fmt::format("agent.env names {}, which is not set", name),
                    Hint{"export it, put it in env_file, or remove it from agent.env"});
  }
}

}  // namespace drudge
