#include "session/sandbox_choice.hpp"

#include <algorithm>

#include "session/choices.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

const Strings every_network{"model", "none", "open"};

std::string plugin_behind(const Settings& settings, const std::string& name) {
  return plugin_behind(settings, table_of(settings.sandboxes, name), "sandboxes." + name, name);
}

SandboxSpec named_backend(const PluginPath& plugins, const Settings& settings, const fs::path& root,
                          const std::string& name) try {
  SandboxSpec spec{.backend = name,
                   .plugin = plugin_behind(settings, name),
                   .project = root,
                   .image = settings.sandbox.image,
                   .resources = {settings.sandbox.memory, settings.sandbox.cpus, settings.sandbox.pids}};
  PluginTable given = table_of(settings.sandboxes, name);
  given.erase("plugin");
  spec.options = checked_options(plugins.load(PluginKind::sandbox, spec.plugin), given, "sandboxes." + name);
  spec.traits = Sandbox{plugins, spec}.describe();
  return spec;
} catch (const json::BadValue& error) {
  settings.refuse(error.key, error.what(), Hint{error.hint()});
} catch (const NotFound& error) {
  settings.refuse(name == settings.sandbox.staging && name != lower(settings.sandbox.backend)
                      ? "sandbox.staging"
                      : "sandbox.backend",
                  error.what(), Hint{error.hint()});
}

SandboxSpec best_backend(const PluginPath& plugins, const Settings& settings, const fs::path& root) {
  Strings names;
  for (const PluginFile& file : plugins.files()) {
    if (file.kind == PluginKind::sandbox) names.push_back(file.name);
  }
  for (const auto& entry : settings.sandboxes) {
    if (!contains(names, entry.first)) names.push_back(entry.first);
  }
  Strings reasons;
  // Only a backend with images can give the one that the settings ask for.
  std::multimap<std::pair<bool, int>, SandboxSpec> ranked;
  for (const std::string& name : names) {
    try {
      const SandboxSpec spec = named_backend(plugins, settings, root, name);
      if (spec.traits.isolated && spec.traits.rank > 0)
        ranked.emplace(std::pair{!spec.image.empty() && !spec.traits.uses_image, spec.traits.rank}, spec);
    } catch (const Error& error) {
      reasons.push_back(fmt::format("{}: {}", name, error.what()));
    }
  }
  for (const auto& [rank, spec] : ranked) {
    try {
      Sandbox{plugins, spec}.probe();
      return spec;
    } catch (const Error& error) {
      const std::string said = error.full_text();
      reasons.push_back(fmt::format("{}: {}", spec.backend, said.substr(said.find(": ") + 2)));
    }
  }
  throw OutsideFailure{fmt::format("no sandbox works on this machine ({})", join(reasons, ". ")),
                       Hint{R"(make one of them work, or set sandbox.backend = "host" to do without)"}};
}

bool is_automatic(const Settings& settings) { return lower(settings.sandbox.backend) == automatic_backend; }

}  // namespace

SandboxSpec choose_backend(const PluginPath& plugins, const Settings& settings, const fs::path& root,
                           const std::string& name) {
  return lower(name) == automatic_backend ? best_backend(plugins, settings, root)
                                          : named_backend(plugins, settings, root, lower(name));
}

SandboxSpec choose_sandbox(const PluginPath& plugins, const Settings& settings, const fs::path& root,
                           const std::string& proven) {
  const bool is_proven = is_automatic(settings) && !proven.empty();
  SandboxSpec spec = choose_backend(plugins, settings, root, is_proven ? proven : settings.sandbox.backend);
  spec.automatic = is_automatic(settings);
  spec.network = choose_networks(settings, spec.traits.networks).agent;
  return spec;
}

Networks choose_networks(const Settings& settings, const Strings& supported) {
  const auto checked = [&](const std::string& key, const std::string& given, const std::string& usual) {
    std::string network = given.empty() ? usual : lower(given);
    if (contains(supported, network)) return network;
    settings.refuse(
        key,
        fmt::format("{} is {}, which the sandbox {} cannot enforce", key, network, settings.sandbox.backend),
        Hint{fmt::format("remove it, or set it to {}", join(supported, " or "))});
  };
  const SandboxSettings& given = settings.sandbox;
  const std::string agent =
      checked("sandbox.network", given.network, supported.empty() ? "" : supported.front());
  return {agent,
          checked("sandbox.setup_network", given.setup_network, contains(supported, "open") ? "open" : agent),
          checked("sandbox.verify_network", given.verify_network, agent)};
}

Strings check_sandbox_settings(const PluginPath& plugins, const Settings& settings) {
  Strings warnings;
  const auto warn = [&](const std::string& key, const std::string& message) {
    if (settings.origins.contains(key))
      warnings.push_back(fmt::format("{}: {}", settings.origins.at(key), message));
  };
  for (const auto& [name, table] : settings.sandboxes) {
    if (!settings.origins.contains("sandboxes." + name)) continue;
    if (plugins.find(PluginKind::sandbox, plugin_behind(settings, name))) {
      named_backend(plugins, settings, {}, name);
    } else {
      warn("sandboxes." + name,
           fmt::format("[sandboxes.{}] is not used, since no such plugin is installed", name));
    }
  }
  const SandboxTraits traits =
      is_automatic(settings) ? SandboxTraits{.isolated = true, .networks = every_network, .uses_image = true}
                             : choose_sandbox(plugins, settings, {}).traits;
  const Networks networks = choose_networks(settings, traits.networks);
  if (traits.isolated) {
    if (!traits.uses_image)
      warn("sandbox.image", fmt::format("sandbox.image is not used, since the backend {} has no images",
                                        settings.sandbox.backend));
    if (!contains(Strings{networks.agent, networks.setup, networks.verify}, "model"))
      warn("sandbox.allow_hosts[0]", R"(sandbox.allow_hosts is not used, since no network is "model")");
    return warnings;
  }
  for (const std::string key : {"sandbox.allow_hosts", "sandbox.read_only"}) {
    warn(key + "[0]", fmt::format("{} is not used, since the backend {} shuts nothing out", key,
                                  settings.sandbox.backend));
  }
  return warnings;
}

void complete_sandbox_settings(const PluginPath& plugins, Settings& settings) {
  const Networks networks = choose_networks(
      settings,
      is_automatic(settings) ? every_network : choose_sandbox(plugins, settings, {}).traits.networks);
  settings.sandbox.network = networks.agent;
  settings.sandbox.setup_network = networks.setup;
  settings.sandbox.verify_network = networks.verify;
}

}  // namespace drudge
