#include "config/validate.hpp"

#include <algorithm>

#include "config/credentials.hpp"
#include "config/deployments.hpp"
#include "model/version.hpp"
#include "util/endpoint.hpp"
#include "util/environment.hpp"

namespace drudge {
namespace {

class Rules {
 public:
  explicit Rules(const Settings& settings) : settings_{settings} {}

  void require(bool holds, const std::string& key, std::string_view problem, Hint hint = {}) const {
    if (!holds) settings_.refuse(key, fmt::format("{} {}", key, problem), std::move(hint));
  }

  void not_negative(auto value, const std::string& key) const {
    require(value >= decltype(value){}, key, "cannot be negative");
  }

  template <class Holds>
  void each(const Strings& items, const std::string& key, Holds holds, std::string_view problem) const {
    for (std::size_t i = 0; i < items.size(); ++i) {
      require(holds(items[i]), fmt::format("{}[{}]", key, i), fmt::format("({}) {}", items[i], problem));
    }
  }

  void commands(const Strings& items, const std::string& key) const {
    each(items, key, [](const std::string& item) { return !trim(item).empty(); }, "is an empty command");
  }

  void paths(const Strings& items, const std::string& key) const {
    each(
        items, key, [](const std::string& item) { return stays_inside(item); },
        "must be a path inside the repository");
  }

 private:
  const Settings& settings_;
};

bool overlap(const std::string& a, const std::string& b) {
  return a == "." || b == "." || (a + "/").starts_with(b + "/") || (b + "/").starts_with(a + "/");
}

void check_repositories(const Rules& rules, const std::vector<RepositorySettings>& repositories) {
  for (std::size_t i = 0; i < repositories.size(); ++i) {
    const RepositorySettings& repository = repositories[i];
    const auto key = [i](std::string_view name) { return fmt::format("repositories[{}].{}", i, name); };
    rules.require(stays_inside(repository.path), key("path"), "must be a path inside the project");
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      rules.require(!overlap(repository.path, repositories[earlier].path), key("path"),
                    fmt::format("overlaps the repository {}", repositories[earlier].path),
                    Hint{"list repositories that stand side by side; submodules need no entry"});
    }
    rules.commands(repository.setup, key("setup"));
    rules.commands(repository.verify, key("verify"));
    rules.paths(repository.copy, key("copy"));
    rules.paths(repository.sparse, key("sparse"));
  }
}

void check_branch_format(const Rules& rules, const std::string& format) {
  const Strings used = placeholders(format);
  const Hint hint{"use {{id}}, {{slug}} and {{ticket}}, with letters, digits, dashes and slashes"};
  const std::string rest = fill_template(lower(format), {{"id", ""}, {"slug", ""}, {"ticket", ""}});
  rules.require(contains(used, "id") || contains(used, "slug"), "project.branch", "needs {{id}} or {{slug}}",
                hint);
  rules.require(rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789/-_") == std::string::npos,
                "project.branch", "does not make a branch's name", hint);
}

void check_targets(const Rules& rules, const std::vector<Target>& targets) {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Target& target = targets[i];
    const std::string key = fmt::format("routing.targets[{}]", i);
    rules.require(!trim(target.id).empty(), key, "needs an id");
    rules.require(std::ranges::count(targets, target.id, &Target::id) == 1, key + ".id", "is used twice");
    rules.require(!target.kinds.empty(), key, "needs the kinds of task that it handles");
    rules.require(target.context_limit > 0, key, "needs a positive context_limit");
  }
}

void check_credentials(const Rules& rules, const std::vector<Credentials>& all) {
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Credentials& entry = all[i];
    const std::string key = fmt::format("credentials[{}]", i);
    const auto url = parse_remote(entry.url);
    rules.require(url && url->is_http() && !contains(entry.url, "@"), key,
                  "needs a url such as https://git.example.com, with no name or password in it");
    rules.require(entry.token_env.empty() != entry.token_command.text.empty(), key,
                  "needs either token_env or token_command");
    for (const auto& [name, value] :
         {std::pair{".token_env", entry.token_env}, {".webhook_secret_env", entry.webhook_secret_env}}) {
      rules.require(value.empty() || is_variable_name(value), key + name, "must be the name of a variable",
                    Hint{"put its value in the environment or in env_file"});
    }
    rules.require(entry.token_command.text.empty() || !token_command_of(entry).empty(),
                  key + ".token_command",
                  "must be a shell command, or a list of a program and its arguments");
  }
}

void check_hosts(const Rules& rules, const Strings& hosts, const std::string& key) {
  rules.each(
      hosts, key, [](const std::string& host) { return parse_endpoint(host).has_value(); },
      "is not a host, such as example.com, *.example.com or example.com:8443");
  rules.each(
      hosts, key,
      [](const std::string& host) {
        return parse_endpoint(host)->port != 0 || !parse_endpoint(host)->is_own_machine();
      },
      "needs a port, since the sandbox has a loopback of its own");
}

void check_variables(const Rules& rules, const Settings& settings, const Strings& names,
                     const std::string& key) {
  rules.require(std::ranges::all_of(names, is_variable_name), key, "must hold only names of variables",
                Hint{"put their values in the environment or in env_file"});
  rules.each(
      names, key,
      [&](const std::string& name) { return select({{name, ""}}, settings.withheld_env).empty(); },
      "is a secret that no agent may have");
}

void check_sandbox(const Rules& rules, const SandboxSettings& sandbox) {
  check_hosts(rules, sandbox.allow_hosts, "sandbox.allow_hosts");
  rules.each(
      sandbox.read_only, "sandbox.read_only", [](const std::string& path) { return !path.empty(); },
      "is not a path");
  rules.require(!sandbox.image.starts_with('-') && sandbox.image.find_first_of(" \t\n") == std::string::npos,
                "sandbox.image", "is not an image's name");
  const std::string memory = lower(sandbox.memory);
  rules.require(
      memory.empty() || (memory.size() > 1 && memory.find_first_not_of("0123456789") == memory.size() - 1 &&
                         (memory.ends_with('m') || memory.ends_with('g'))),
      "sandbox.memory", "must be a size such as 4g or 512m, or empty for no limit");
  rules.not_negative(sandbox.cpus, "sandbox.cpus");
  rules.not_negative(sandbox.pids, "sandbox.pids");
  for (const auto& [name, folder] : sandbox.caches) {
    rules.require(is_variable_name(name) && (folder.empty() || stays_inside(folder)),
                  "sandbox.caches." + name, "must give a variable a folder inside the caches");
  }
}

void check_hooks(const Rules& rules, const std::map<std::string, HookSettings>& hooks) {
  for (const auto& [name, hook] : hooks) {
    const std::string key = "hooks." + name;
    rules.require(!trim(hook.run).empty(), key, "needs a command to run");
    rules.require(!hook.on.empty(), key, R"(needs on = ["session"], ["merge"] or both)",
                  Hint{"to turn it off, set enabled = false"});
    rules.each(
        hook.if_exists, key + ".if_exists",
        [](const std::string& path) { return path.starts_with('$') || expand_home(path).is_absolute(); },
        "must start with /, ~ or a $VARIABLE");
  }
}

}  // namespace

std::string normal_path(const std::string& path) {
  const std::string normal = below(".", path);
  return normal.empty() ? "." : normal;
}

void validate(const Settings& settings) {
  const Rules rules{settings};
  for (const auto& [key, days] : {std::pair{"backup.keep_days", settings.backup.keep_days},
                                  std::pair{"retention.days", settings.retention.days}})
    rules.require(days >= 0 && days <= 36500, key, "must be from 0 to 36500");
  for_each_member<Limits>([&](std::string_view key, auto member) {
    rules.not_negative(settings.limits.*member, fmt::format("limits.{}", key));
  });
  for_each_member<Ceilings>([&](std::string_view key, auto member) {
    rules.not_negative(settings.ceilings.*member, fmt::format("ceilings.{}", key));
  });
  rules.require(settings.first_port >= 1024 && settings.first_port <= 60000, "first_port",
                "must be between 1024 and 60000");
  for (const auto& [model, price] : settings.prices) {
    rules.not_negative(
        std::min({price.input, price.output, price.cache_read.value_or(0), price.cache_write.value_or(0)}),
        "prices." + model);
  }
  check_repositories(rules, settings.repositories);
  check_sandbox(rules, settings.sandbox);
  check_targets(rules, settings.routing.targets);
  check_hooks(rules, settings.hooks);
  rules.paths(settings.adr.paths, "adr.paths");
  check_branch_format(rules, settings.project.branch);
  rules.commands(settings.agent.allow_commands, "agent.allow_commands");
  rules.paths(settings.merge.protected_, "merge.protected");
  check_variables(rules, settings, settings.agent.env, "agent.env");
  check_variables(rules, settings, settings.release.env, "release.env");
  rules.each(
      settings.agent.env, "agent.env",
      [&](const std::string& name) { return !contains(settings.release.env, name); },
      "is in release.env, so only a release's agent may have it");
  check_hosts(rules, settings.release.allow_hosts, "release.allow_hosts");
  rules.require(is_tag_name(settings.release.tag_prefix + "1.0.0"), "release.tag_prefix",
                "does not make a tag's name");
  deployment_tables(settings);
  rules.require(settings.forge.poll > 0s, "forge.poll", "must be longer than 0");
  rules.not_negative(settings.forge.reruns, "forge.reruns");
  rules.require(!trim(settings.forge.queue_label).empty() && !contains(settings.forge.queue_label, ","),
                "forge.queue_label", "must be a name with no comma");
  rules.each(
      settings.triage.labels, "triage.labels",
      [&](const std::string& label) {
        return !trim(label).empty() && !contains(label, ",") &&
               lower(label) != lower(settings.forge.queue_label);
      },
      "must be a name with no comma, other than forge.queue_label");
  check_credentials(rules, settings.credentials);
  rules.each(
      settings.http.hosts, "http.hosts",
      [](const std::string& host) {
        return parse_endpoint(host) && host.find_first_of("*/") == std::string::npos;
      },
      "is not a host, such as drudge.example.com or drudge.example.com:8443");
}

}  // namespace drudge
