#include "config/load.hpp"

#include <algorithm>
#include <cstdlib>

#include "config/embedded.hpp"
#include "config/notify.hpp"
#include "config/paths.hpp"
#include "config/toml.hpp"
#include "config/validate.hpp"
#include "util/json_codec.hpp"
#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

void apply(Settings& settings, const TomlDocument& layer) {
  for (const auto& [key, origin] : layer.origins) settings.origins[key] = origin;
  try {
    const json::Value values = layer.values;
    json::Reader{values, json::UnknownKeys::refuse}.read(settings);
  } catch (const json::BadValue& error) {
    settings.refuse(error.key, error.what(), Hint{error.hint()});
  }
}

void apply_project_layer(Settings& settings, const TomlDocument& layer) {
  for_each_member<MachineSettings>([&](std::string_view key, auto) {
    if (!layer.values.contains(key)) return;
    throw Invalid{fmt::format("{}: a project cannot set {}", layer.origins.at(std::string{key}), key),
                  Hint{"move it to config.toml in drudge's home"}};
  });
  apply(settings, layer);
  for (RepositorySettings& repository : settings.repositories) repository.path = normal_path(repository.path);
}

// A table of [[repositories]] in local.toml changes the repository with that path, and leaves the others.
void apply_local_layer(Settings& settings, const TomlDocument& layer) {
  auto shared = settings.repositories;
  auto origins = settings.origins;
  apply_project_layer(settings, layer);
  const json::Value* tables = layer.values.if_contains("repositories");
  if (tables == nullptr) return;
  for (std::size_t i = 0; i < settings.repositories.size(); ++i) {
    const std::string path = settings.repositories[i].path;
    auto target = std::ranges::find(shared, path, &RepositorySettings::path);
    if (target == shared.end()) target = shared.emplace(target);
    json::Reader{tables->get_array()[i], json::UnknownKeys::refuse}.read(*target);
    target->path = path;
    const std::string own = fmt::format("repositories[{}]", i);
    for (const auto& [key, origin] : layer.origins) {
      if (key.starts_with(own))
        origins[fmt::format("repositories[{}]{}", target - shared.begin(), key.substr(own.size()))] = origin;
    }
  }
  for (const auto& [key, origin] : layer.origins) {
    if (!key.starts_with("repositories[")) origins[key] = origin;
  }
  settings.origins = std::move(origins);
  settings.repositories = std::move(shared);
}

const Settings& defaults() {
  static const Settings parsed = [] {
    Settings settings;
    apply(settings, {parse_toml(embedded::default_settings(), "defaults").values, {}});
    return settings;
  }();
  return parsed;
}

TomlDocument read_layer(const fs::path& file, const Unsaved& unsaved) {
  return parse_toml(unsaved.contains(file) ? unsaved.at(file) : read_text_file(file, largest_settings_file),
                    file);
}

}  // namespace

Settings load_machine_settings(const fs::path& home, const Unsaved& unsaved) {
  Settings settings = defaults();
  if (const fs::path file = machine_settings_file(home); unsaved.contains(file) || fs::exists(file)) {
    apply(settings, read_layer(file, unsaved));
    for (const std::string key : {"repositories", "project.name", "deployments"}) {
      if (settings.origins.contains(key)) {
        settings.refuse(key, key + " belongs to one project", Hint{"move it to that project's drudge.toml"});
      }
    }
    notify_tables(settings);
    for (Credentials& entry : settings.credentials) {
      if (!entry.ca_file.empty()) entry.ca_file = below(home, expand_home(entry.ca_file));
      for (const std::string& name : {entry.token_env, entry.webhook_secret_env}) {
        if (!name.empty()) settings.withheld_env.push_back(name);
      }
    }
    for (const std::string& name : notify_variables(settings)) settings.withheld_env.push_back(name);
    if (!settings.env_file.empty()) settings.env_file = below(home, expand_home(settings.env_file));
    if (!settings.agent.prompt.empty())
      settings.agent.prompt = below(home, expand_home(settings.agent.prompt));
  }
  validate(settings);
  return settings;
}

Settings load_project_settings(Settings machine, const fs::path& root, std::string_view text) {
  return load_project_settings(std::move(machine), root,
                               Unsaved{{ProjectPaths{root}.settings(), std::string{text}}});
}

Settings load_project_settings(Settings machine, const fs::path& root, const Unsaved& unsaved) {
  const ProjectPaths paths{root};
  Settings settings = std::move(machine);
  apply_project_layer(settings, read_layer(paths.settings(), unsaved));
  if (settings.repositories.empty()) settings.repositories.emplace_back();
  if (const fs::path file = paths.local_settings(); unsaved.contains(file) || fs::exists(file))
    apply_local_layer(settings, read_layer(file, unsaved));
  if (settings.project.name.empty()) settings.project.name = root.filename();
  if (!settings.agent.prompt.empty()) settings.agent.prompt = below(root, expand_home(settings.agent.prompt));
  validate(settings);
  return settings;
}

Environment read_env_file(const fs::path& path) {
  static const Pattern assignment{
      R"re(^(?:export\s+)?([A-Za-z_]\w*)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^"'].*?)??)(?:\s+#.*)?$)re"};
  Environment variables;
  int number = 0;
  for (const std::string& line : lines(read_text_file(path, largest_settings_file))) {
    ++number;
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    const auto parts = assignment.search(trim(line));
    // The line itself stays out of the message, since it may hold a secret.
    if (!parts) {
      throw Invalid{fmt::format("{}:{}: this is not NAME=VALUE", path.string(), number),
                    Hint{"correct that line"}};
    }
    variables[(*parts)[1]] = (*parts)[2] + (*parts)[3] + (*parts)[4];
  }
  return variables;
}

void load_env_file(const Settings& machine) {
  constexpr const char* marker = "DRUDGE_FROM_ENV_FILE";
  const Environment variables = !machine.env_file.empty() && fs::exists(machine.env_file)
                                    ? read_env_file(machine.env_file)
                                    : Environment{};
  for (const std::string& name : split(variable(marker).value_or(""), ' ')) unsetenv(name.c_str());
  Strings loaded;
  for (const auto& [name, value] : variables) {
    if (std::getenv(name.c_str()) != nullptr) continue;
    setenv(name.c_str(), value.c_str(), 0);
    loaded.push_back(name);
  }
  setenv(marker, join(loaded, " ").c_str(), 1);
  for (const auto& [name, value] : select(current_environment(), machine.withheld_env))
    add_known_secret(value);
}

}  // namespace drudge
