#include "pipeline/notifiers.hpp"

#include "util/json_codec.hpp"

namespace drudge {
namespace {

Plugin plugin_of(const fs::path& home, const Settings& settings, const NotifyTable& table) try {
  return PluginPath::standard(home).load(PluginKind::notifier, table.plugin);
} catch (const NotFound& error) {
  settings.refuse(table.key + ".plugin", error.what(), Hint{error.hint()});
}

Strings harness_names(const fs::path& home, const Settings& settings) {
  Strings names;
  for (const PluginFile& file : PluginPath::standard(home).files()) {
    if (file.kind == PluginKind::agent) names.push_back(file.name);
  }
  for (const auto& [name, table] : settings.agents) names.push_back(name);
  return names;
}

}  // namespace

Notifier choose_notifier(const fs::path& home, const Settings& settings, const NotifyTable& table) try {
  return {plugin_of(home, settings, table), table.options, table.key, home};
} catch (const json::BadValue& error) {
  // An option that is missing has no line of its own.
  settings.refuse(settings.origins.contains(error.key) ? error.key : table.key, error.what(),
                  Hint{error.hint()});
}

Strings check_notifiers(const fs::path& home, const Settings& settings) {
  Strings warnings;
  for (const NotifyTable& table : notify_tables(settings)) {
    check_events(settings, table, harness_names(home, settings));
    const Notifier notifier = choose_notifier(home, settings, table);
    for (const std::string& name : notifier.unset_variables()) {
      warnings.push_back(fmt::format("{}: the notifier {} needs the variable {}, which is not set",
                                     settings.origins.at(table.key), table.plugin, name));
    }
  }
  return warnings;
}

std::vector<PluginTable> masked_notify_tables(const fs::path& home, const Settings& settings) {
  std::vector<PluginTable> masked;
  for (const NotifyTable& table : notify_tables(settings)) {
    // A secret under a misspelt name would be shown.
    choose_notifier(home, settings, table);
    masked.push_back(
        with_secrets_masked(plugin_of(home, settings, table), settings.notify.at(masked.size())));
  }
  return masked;
}

}  // namespace drudge
