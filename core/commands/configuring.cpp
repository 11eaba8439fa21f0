// config set
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/settings_edit.hpp"
#include "config/toml.hpp"
#include "config/validate.hpp"

namespace drudge {
namespace {

struct Set {
  std::string key;
  std::optional<std::string> value;
  std::optional<Scope> scope;
  bool unset = false;
};
BOOST_DESCRIBE_STRUCT(Set, (), (key, value, scope, unset))

// `previous` and `value` are those of the key itself; for a table they are null, and `changes` has its keys.
struct WasSet : SettingChange {
  bool changed = false;
  std::vector<SettingChange> changes;
  Strings warnings;
};
BOOST_DESCRIBE_STRUCT(WasSet, (SettingChange), (changed, changes, warnings))

// What the text may mean, the likeliest first: a TOML value, and itself.
std::vector<std::optional<json::Value>> readings_of(const std::optional<std::string>& text) try {
  if (!text) return {std::nullopt};
  const json::Object values = parse_toml("value = " + *text, "the value").values;
  const json::Value& value = values.at("value");
  if (values.size() > 1) return {json::Value(*text)};
  if (value.is_string()) return {value};
  return {value, json::Value(*text)};
} catch (const Invalid&) {
  return {json::Value(*text)};
}

std::string repository_path(const json::Value& document, const SettingKey& table) {
  const json::Value* path = value_at(document, table / std::string{"path"});
  return path != nullptr && path->is_string() ? normal_path(std::string{path->get_string()}) : ".";
}

// A key counts repositories as drudge.toml lists them, and local.toml knows them by their paths.
struct Place {
  SettingsFile file;
  SettingKey key;
  // Set when local.toml has no table for the repository yet.
  std::optional<std::string> new_repository;
};

Place local_place(const SettingsEdit& edit, const fs::path& root, const SettingKey& key) {
  Place place{{Scope::local, root}, key};
  if (key.name(0) != "repositories" || key.steps.size() < 2 || !key.name(1).empty()) return place;
  const json::Value shared = edit.document({Scope::project, root});
  if (value_at(shared, key.part(0, 2)) == nullptr && std::get<std::size_t>(key.steps[1]) > 0)
    throw NotFound{fmt::format("drudge.toml has no {}", key.part(0, 2).text())};
  const std::string path = repository_path(shared, key.part(0, 2));
  const json::Value local = edit.document(place.file);
  for (std::size_t i = 0;; ++i) {
    place.key.steps[1] = i;
    const SettingKey table = place.key.part(0, 2);
    if (value_at(local, table) == nullptr) place.new_repository = path;
    if (place.new_repository || repository_path(local, table) == path) return place;
  }
}

bool is_set(const SettingsEdit& edit, const Place& place) {
  return value_at(edit.document(place.file), place.key) != nullptr;
}

Place place_for(Context& context, const SettingsEdit& edit, const SettingKey& key,
                std::optional<Scope> scope) {
  const auto root = context.project_root();
  if (scope == Scope::machine || (!scope && (!root || is_machine_key(key))))
    return {{Scope::machine, context.home()}, key};
  if (!root) {
    throw Invalid{fmt::format("{} is in no project", context.caller().directory.string()),
                  Hint{"name one with --project, or use --scope machine"}};
  }
  if (scope == Scope::project) return {{Scope::project, *root}, key};
  if (scope == Scope::local) return local_place(edit, *root, key);
  const bool is_new_repository = key.name(0) == "repositories" && key.steps.size() > 1 &&
                                 key.steps[1] != SettingKey::Step{std::size_t{0}} &&
                                 !is_set(edit, {{Scope::project, *root}, key.part(0, 2)});
  if (!is_new_repository && is_set(edit, local_place(edit, *root, key))) return local_place(edit, *root, key);
  return {{Scope::project, *root}, key};
}

// The first reading with which the settings are valid stays in `edit`. If there is none, the first one's
// error is thrown.
Strings try_readings(SettingsEdit& edit, const Place& place, const std::optional<std::string>& text) {
  std::exception_ptr first;
  for (const auto& value : readings_of(text)) {
    try {
      edit.start_over();
      if (value && place.new_repository)
        edit.set(place.file, place.key.part(0, 2) / std::string{"path"}, json::Value(*place.new_repository));
      edit.set(place.file, place.key, value);
      return edit.check();
    } catch (const Invalid&) {
      if (!first) first = std::current_exception();
    }
  }
  std::rethrow_exception(first);
}

std::optional<std::string> overriding_file(Context& context, const Place& place, const SettingKey& key) try {
  const auto root = context.project_root();
  if (!root || place.file.scope == Scope::local) return std::nullopt;
  const auto origins = load_project_settings(load_machine_settings(context.home()), *root).origins;
  const auto origin = origins.find(replace_all(key.text(), "\"", ""));
  if (origin == origins.end() || origin->second.starts_with(place.file.path().string())) return std::nullopt;
  return origin->second;
} catch (const Invalid&) {
  // The project was broken before.
  return std::nullopt;
}

WasSet set(Context& context, const Set& given) {
  if (given.unset == given.value.has_value())
    throw Invalid{"config set needs either a value or --unset", Hint{"run: drudge config set --help"}};
  const SettingKey key = SettingKey::parse(given.key);
  SettingsEdit edit{context};
  const Place place = place_for(context, edit, key, given.scope);
  WasSet result{{place.file.scope, place.file.path(), key.text()}};
  result.previous = shown_setting(context.home(), edit.document(place.file), place.key);
  result.warnings = try_readings(edit, place, given.value);
  result.value = shown_setting(context.home(), edit.document(place.file), place.key);
  result.changes = edit.changes();
  result.changed = !result.changes.empty();
  edit.save();
  if (result.changed && result.previous.is_null() && result.value.is_null()) return result;
  if (const auto origin = overriding_file(context, place, key))
    result.warnings.push_back(fmt::format("{} sets {}, and that is what applies", *origin, key.text()));
  return result;
}

void render_set(Page& page, const WasSet& result) {
  if (!result.changed) page.line(fmt::format("Nothing to change in {}.", result.file.string()));
  render_changes(page, result.changes);
  for (const std::string& warning : result.warnings) page.line(warning_row(warning));
}

}  // namespace

void add_configuring(Commands& commands) {
  commands.push_back(define(
      {.name = "config set",
       .help = "Change one setting, once it is checked; the file keeps its comments",
       .effects = Effects::writes,
       .parameters = {{"key", "Such as limits.drudgers or repositories[0].verify", Form::argument},
                      {"value", "Plain text, or a TOML value such as 5, true or [\"a\", \"b\"]",
                       Form::optional_argument},
                      {"scope", "project (drudge.toml), local (.drudge/local.toml) or machine (config.toml)"},
                      {"unset", "Remove the key from the file"}},
       .survives_bad_settings = true,
       .destructive = true},
      set, render_set));
}

}  // namespace drudge
