// config export
#include "commands/bundle.hpp"
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/settings.hpp"
#include "commands/settings_edit.hpp"
#include "config/toml.hpp"
#include "ledger/projects.hpp"
#include "session/templates.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

// A notifier or a credential is of no use without its secret, so its whole table stays behind.
json::Value exported(const fs::path& home, const SettingsFile& file, const std::string& label,
                     Strings& left_out) {
  json::Value document = parse_toml(file.text(), file.path()).values;
  std::map<SettingKey, bool> secret;
  for (const auto& [key, value] : leaves_of(document)) {
    const bool goes_whole = key.steps.size() > 2 && key.name(1).empty() && key.name(0) != "repositories";
    if (stays_home(key) || is_secret_setting(home, document, key))
      secret[goes_whole ? key.part(0, 2) : key] = !stays_home(key);
  }
  for (const auto& [key, is_secret] : secret) {
    if (is_secret) left_out.push_back(fmt::format("{}: {}", label, key.text()));
  }
  // From the back, so that the places in a list hold.
  std::for_each(secret.rbegin(), secret.rend(),
                [&](const auto& entry) { put_value(document, entry.first, {}); });
  return document;
}

std::map<std::string, std::string> exported_prompts(const Ledger& ledger, const ProjectRecord& project,
                                                    Strings& left_out) {
  std::map<std::string, std::string> prompts;
  for (const BuiltInPrompt& prompt : built_in_prompts()) {
    const PromptEdit edit = last_prompt_edit(ledger, project.id, prompt.name).value_or(PromptEdit{});
    if (mask_secrets(edit.text) != edit.text) {
      left_out.push_back(fmt::format("{}: prompts.{}", project.name, edit.name));
    } else if (!edit.text.empty()) {
      prompts[edit.name] = edit.text;
    }
  }
  return prompts;
}

struct Export {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(Export, (), (name))

Content export_settings(Context& context, const Export& given) {
  const fs::path& home = context.home();
  context.find_project();
  Bundle bundle{bundle_version, json::Object{}};
  if (given.name.empty()) {
    // A secret under a misspelt name would travel.
    check_named_things(home, context.machine_settings());
    bundle.machine = exported(home, {Scope::machine, home}, "config.toml", bundle.left_out);
  }
  for (const ProjectRecord& project : given.name.empty()
                                          ? list_projects(context.ledger())
                                          : std::vector{project_named(context.ledger(), given.name)}) {
    if (!fs::exists(ProjectPaths{project.root}.settings())) continue;
    load_project_settings(context.machine_settings(), project.root);
    bundle.projects.push_back({project.name,
                               exported(home, {Scope::project, project.root}, project.name, bundle.left_out),
                               exported(home, {Scope::local, project.root}, project.name, bundle.left_out),
                               exported_prompts(context.ledger(), project, bundle.left_out)});
  }
  return {json::write(json::from(bundle), json::Layout::indented) + "\n"};
}

}  // namespace

void add_config_export(Commands& commands) {
  commands.push_back(define({.name = "config export",
                             .help = "Print the settings of this machine and its projects, without secrets",
                             .parameters = {{"name", "Only this project's", Form::optional_argument}},
                             .needs_sound_settings = true},
                            export_settings));
}

}  // namespace drudge
