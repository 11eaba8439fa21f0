// config show and config check
#include "commands/settings.hpp"

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/settings_edit.hpp"
#include "config/toml.hpp"
#include "pipeline/notifiers.hpp"
#include "session/choices.hpp"
#include "session/sandbox_choice.hpp"
#include "session/templates.hpp"
#include "util/secrets.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

Strings settings_files(Context& context) {
  std::vector<fs::path> files{machine_settings_file(context.home())};
  if (const auto root = context.project_root())
    files.insert(files.end(), {ProjectPaths{*root}.settings(), ProjectPaths{*root}.local_settings()});
  std::erase_if(files, [](const fs::path& file) { return !fs::exists(file); });
  return {files.begin(), files.end()};
}

// With the defaults that only a plugin or git knows.
Settings completed_settings(Context& context) {
  Settings settings = context.settings();
  const PluginPath plugins = PluginPath::standard(context.home());
  check_plugin_settings(plugins, settings);
  settings.notify = masked_notify_tables(context.home(), settings);
  complete_sandbox_settings(plugins, settings);
  const Options options = choose_harness(plugins, settings, settings.agent.harness).choice().options;
  settings.agents[settings.agent.harness].insert(options.begin(), options.end());
  for (RepositorySettings& repository : settings.repositories) {
    if (repository.base.empty())
      repository.base = Branches{below(*context.project_root(), repository.path), repository.remote,
                                 settings.forge.is_local() ? Bases::local : Bases::remote}
                            .base("");
  }
  return settings;
}

struct Shown {
  json::Value settings;
  // The file and line of each key that is not a default.
  std::map<std::string, std::string> origins;
  Strings files;
};
BOOST_DESCRIBE_STRUCT(Shown, (), (settings, origins, files))

Shown show(Context& context, const NoParameters&) {
  const Settings settings = completed_settings(context);
  json::Value values = json::parse(mask_secrets(json::encode(settings)));
  // Whoever has this machine's shell can read the files anyway.
  if (context.caller().remote) {
    for (const auto& [key, value] : leaves_of(values))
      put_value(values, key, shown_setting(context.home(), values, key));
  }
  return {values, settings.origins, settings_files(context)};
}

void render_value(Page& page, const Shown& shown, const std::string& key, const json::Value& value) {
  if (value.is_object()) {
    for (const auto& member : value.get_object()) {
      render_value(page, shown,
                   fmt::format("{}{}{}", key, key.empty() ? "" : ".", std::string_view{member.key()}),
                   member.value());
    }
  } else if (value.is_array() && !value.get_array().empty() && value.get_array().front().is_object()) {
    for (std::size_t i = 0; i < value.get_array().size(); ++i)
      render_value(page, shown, fmt::format("{}[{}]", key, i), value.get_array()[i]);
  } else if (!value.is_null()) {
    const auto origin = shown.origins.find(key);
    page.line({fmt::format("{} = {}", key, toml_literal(value)),
               {origin == shown.origins.end() ? "" : " # " + origin->second, Tone::faint}});
  }
}

struct Checked {
  bool valid = true;
  Strings files;
  Strings warnings;
};
BOOST_DESCRIBE_STRUCT(Checked, (), (valid, files, warnings))

Checked check(Context& context, const NoParameters&) {
  return {.files = settings_files(context),
          .warnings = check_named_things(context.home(), context.settings())};
}

void render_checked(Page& page, const Checked& result) {
  page.line({{"The settings are valid:", Tone::good},
             result.files.empty() ? "there are only the defaults" : join(result.files, ", ")});
  for (const std::string& warning : result.warnings) page.line(warning_row(warning));
}

}  // namespace

Strings check_named_things(const fs::path& home, const Settings& settings) {
  Strings warnings = check_plugin_settings(PluginPath::standard(home), settings);
  read_prompt_file(settings);
  for (const std::string& warning : check_notifiers(home, settings)) warnings.push_back(warning);
  if (!settings.env_file.empty() && !fs::exists(settings.env_file)) {
    warnings.push_back(
        fmt::format("{}: there is no file {}", settings.origins.at("env_file"), settings.env_file.string()));
  }
  return warnings;
}

void add_settings(Commands& commands) {
  commands.push_back(
      define({.name = "config show",
              .help = "Show every setting, and the file and line that set it",
              .needs_sound_settings = true},
             show, [](Page& page, const Shown& shown) { render_value(page, shown, "", shown.settings); }));
  commands.push_back(define({.name = "config check",
                             .help = "Check the settings files and the plugins' options",
                             .needs_sound_settings = true},
                            check, render_checked));
}

}  // namespace drudge
