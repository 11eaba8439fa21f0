// config import
#include <set>

#include "commands/bundle.hpp"
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/people_only.hpp"
#include "commands/rights.hpp"
#include "commands/settings.hpp"
#include "commands/settings_edit.hpp"
#include "config/toml.hpp"
#include "config/validate.hpp"
#include "ledger/projects.hpp"
#include "session/templates.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr std::size_t largest_bundle = 16 * MiB;

struct Import {
  std::string bundle;
  std::string into;
  bool dry_run = false;
};
BOOST_DESCRIBE_STRUCT(Import, (), (bundle, into, dry_run))

struct ImportedChange : SettingChange {
  std::optional<std::string> project;
};
BOOST_DESCRIBE_STRUCT(ImportedChange, (SettingChange), (project))

struct Imported {
  std::vector<ImportedChange> changes;
  // The bundle's projects that this machine does not have.
  Strings unmatched;
  Strings warnings;
  bool applied = false;
};
BOOST_DESCRIBE_STRUCT(Imported, (), (changes, unmatched, warnings, applied))

Bundle read_bundle(const Import& given) {
  const json::Value value = json::parse(saved_text(given.bundle, "the bundle"), "the bundle");
  const json::Value* version = value_at(value, SettingKey::parse("drudge_config"));
  if (version == nullptr || !version->is_int64())
    throw Invalid{"this is no bundle of settings", Hint{"make one with: drudge config export"}};
  if (version->get_int64() != bundle_version) {
    throw Invalid{fmt::format("the bundle has version {}, and this drudge reads version {}",
                              version->get_int64(), bundle_version),
                  Hint{"update drudge"}};
  }
  auto bundle = json::to<Bundle>(value);
  if (given.into.empty()) return bundle;
  if (bundle.projects.size() != 1)
    throw Invalid{"--into needs a bundle of one project", Hint{"make one with: drudge config export NAME"}};
  bundle.projects.front().name = given.into;
  return bundle;
}

// Whether the settings have a place for it. A wrong value is refused later, with its file.
bool is_known(SettingKey key, const json::Value& value) {
  for (SettingKey::Step& step : key.steps) {
    if (auto* index = std::get_if<std::size_t>(&step)) *index = 0;
  }
  json::Value document;
  put_value(document, key, value);
  const auto reads = [&](json::UnknownKeys unknown) {
    try {
      json::to<Settings>(document, unknown);
      return true;
    } catch (const json::BadValue&) {
      return false;
    }
  };
  return reads(json::UnknownKeys::refuse) || !reads(json::UnknownKeys::ignore);
}

// What makes two tables of a list the same one.
std::string identity_of(const SettingKey& list, json::Object table) {
  const auto text_at = [&](const char* key, const std::string& otherwise = "") {
    return table[key].is_string() ? std::string{table[key].get_string()} : otherwise;
  };
  const std::string name = list.text();
  if (name == "repositories") return normal_path(text_at("path", "."));
  if (name == "credentials") return text_at("url");
  if (name == "routing.targets") return text_at("id");
  if (name == "deployments") return text_at("name", text_at("plugin"));
  // A notifier is the same while it sends to the same place.
  table.erase("events");
  table.erase("timeout");
  return json::write(table);
}

// Adds one file's part of a bundle to that file. It removes nothing.
struct Merger {
  SettingsEdit& edit;
  SettingsFile file;
  Strings repositories;
  Strings& warnings;
  // Two of the bundle's tables never become one.
  std::set<SettingKey> matched;

  void merge(const SettingKey& key, const json::Value& value) {
    if (value.is_object()) {
      for (const auto& member : value.get_object()) merge(key / std::string{member.key()}, member.value());
    } else if (key.steps.empty()) {
      if (!value.is_null())
        throw Invalid{fmt::format("the bundle's part for {} is no table", file.path().string())};
    } else if (is_list_of_tables(value)) {
      for (const json::Value& table : value.get_array()) merge_table(key, table);
    } else if (stays_home(key) || !is_known(key, value)) {
      warnings.push_back(fmt::format("{} is left out: it {}", key.text(),
                                     stays_home(key) ? "does not travel" : "is not a known key"));
    } else {
      merge_value(key, value);
    }
  }

  void merge_value(const SettingKey& key, const json::Value& value) const {
    if (value.is_null())
      throw Invalid{fmt::format("the bundle has null for {}, which is no value", key.text())};
    const json::Value document = edit.document(file);
    const json::Value* current = value_at(document, key);
    if (current == nullptr || (json::write(*current) != json::write(value) && !is_list_of_tables(*current)))
      edit.set(file, key, value);
  }

  void merge_table(const SettingKey& list, const json::Value& table) {
    const std::string identity = identity_of(list, table.get_object());
    if (list.text() == "repositories" && !contains(repositories, identity)) {
      warnings.push_back(fmt::format("{} has no repository {}", file.directory.string(), identity));
      return;
    }
    const json::Value document = edit.document(file);
    const json::Value* present = value_at(document, list);
    const json::Array tables =
        present != nullptr && is_list_of_tables(*present) ? present->get_array() : json::Array{};
    std::size_t index = 0;
    while (index < tables.size() &&
           (matched.contains(list / index) || identity_of(list, tables[index].get_object()) != identity))
      ++index;
    matched.insert(list / index);
    merge(list / index, table);
  }
};

// The bundle's templates that differ from the project's, checked and not yet saved.
std::vector<PromptEdit> prompts_to_import(Context& context, const ProjectRecord& project,
                                          const ProjectBundle& part, Imported& result) {
  std::vector<PromptEdit> edits;
  for (const auto& [name, text] : part.prompts) {
    if (std::ranges::count(built_in_prompts(), name, &BuiltInPrompt::name) == 0) {
      result.warnings.push_back(fmt::format("prompts.{} is left out: it is not a known template", name));
      continue;
    }
    const PromptTemplate old = template_after(
        last_prompt_edit(context.ledger(), project.id, name).value_or(PromptEdit{.name = name}));
    if (trim(old.text) == trim(text)) continue;
    refuse_agents("change a prompt template");
    if (name == name_of(SessionKind::judge) || name == name_of(SessionKind::audit))
      require_right(context.caller(), Right::accept, "change the template " + name);
    if (text.size() > longest_description)
      throw Invalid{"a template is at most " + format_size(longest_description)};
    check_template(name, text, "the bundle's template " + name);
    edits.push_back({.project_id = project.id,
                     .name = name,
                     .text = mask_known_secrets(text),
                     .actor = context.caller().name,
                     .note = "imported"});
    result.changes.push_back({{Scope::local, context.ledger().file(), "prompts." + name,
                               json::Value(old.version), json::Value(template_after(edits.back()).version)},
                              project.name});
  }
  return edits;
}

Imported import_settings(Context& context, const Import& given) {
  const Bundle bundle = read_bundle(given);
  context.find_project();
  if (!given.into.empty()) project_named(context.ledger(), given.into);
  const std::vector<ProjectRecord> projects = list_projects(context.ledger());
  Imported result;
  SettingsEdit edit{context};
  Merger{edit, {Scope::machine, context.home()}, {}, result.warnings}.merge({}, bundle.machine);
  std::map<fs::path, std::string> project_of_file;
  std::vector<PromptEdit> prompts;
  for (const ProjectBundle& part : bundle.projects) {
    const auto project =
        std::ranges::find(projects, lower(part.name), [](const auto& one) { return lower(one.name); });
    if (project == projects.end() || !fs::exists(ProjectPaths{project->root}.settings())) {
      result.unmatched.push_back(part.name);
      continue;
    }
    const Settings settings = load_project_settings(context.machine_settings(), project->root);
    Strings paths;
    for (const RepositorySettings& repository : settings.repositories) paths.push_back(repository.path);
    for (const Scope scope : {Scope::project, Scope::local}) {
      const SettingsFile file{scope, project->root};
      Merger{edit, file, paths, result.warnings}.merge({},
                                                       scope == Scope::local ? part.local : part.settings);
      project_of_file[file.path()] = project->name;
    }
    if (!settings.agent.prompt.empty() && part.prompts.contains(writing_template))
      result.warnings.push_back(fmt::format("agent.prompt of {} replaces prompts.implement", project->name));
    std::ranges::move(prompts_to_import(context, *project, part, result), std::back_inserter(prompts));
  }
  for (const std::string& warning : edit.check()) result.warnings.push_back(warning);
  for (const std::string& secret : bundle.left_out)
    result.warnings.push_back(fmt::format("{} held a secret, so it is not in the bundle", secret));
  for (const SettingChange& change : edit.changes()) {
    result.changes.push_back({change});
    if (change.scope != Scope::machine) result.changes.back().project = project_of_file.at(change.file);
  }
  result.applied = !given.dry_run;
  if (!result.applied) return result;
  edit.save();
  Transaction transaction{context.ledger()};
  for (PromptEdit& prompt : prompts) add_prompt_edit(transaction, prompt);
  transaction.commit();
  return result;
}

void render_imported(Page& page, const Imported& result) {
  render_changes(page, {result.changes.begin(), result.changes.end()});
  for (const std::string& name : result.unmatched)
    page.line(warning_row(fmt::format("there is no project {} here; see --into", name)));
  for (const std::string& warning : result.warnings) page.line(warning_row(warning));
  page.line(result.changes.empty() ? "Nothing to change."
                                   : fmt::format("{} {}.", result.applied ? "Changed" : "Would change",
                                                 count_of(std::ssize(result.changes), "setting")));
}

}  // namespace

void add_config_import(Commands& commands) {
  commands.push_back(
      define({.name = "config import",
              .help = "Take over the settings of an export: all of them, or none",
              .effects = Effects::writes,
              .parameters = {{.key = "bundle",
                              .help = "What config export printed",
                              .form = Form::argument,
                              .file_limit = largest_bundle,
                              .file_only = true},
                             {"into", "The project that gets a bundle of one, whatever its name"},
                             {"dry_run", "Only show what would change"}},
              .needs_sound_settings = true,
              .destructive = true,
              .needs = Right::safety},
             import_settings, render_imported));
}

}  // namespace drudge
