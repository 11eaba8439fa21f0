#include "commands/settings_edit.hpp"

#include <set>

#include "commands/rights.hpp"
#include "commands/settings.hpp"
#include "config/toml.hpp"
#include "config/toml_edit.hpp"
#include "ledger/events.hpp"
#include "ledger/projects.hpp"
#include "plugin/notifier.hpp"
#include "util/json_codec.hpp"
#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

FileLock lock_settings(const fs::path& home) {
  make_private_directory(home);
  return FileLock::acquire(home / "settings.lock");
}

json::Value document_of(const std::string& text, const fs::path& file) {
  return parse_toml(text, file).values;
}

json::Value value_in(const json::Value& document, const SettingKey& key) {
  const json::Value* value = value_at(document, key);
  return value != nullptr ? *value : json::Value{};
}

// Only its plugin knows which of a notifier's options are secret.
bool is_secret_option(const fs::path& home, const json::Value& document, const SettingKey& key) {
  const std::string option = key.name(2);
  if (contains(Strings{"plugin", "events", "timeout"}, option) || option.ends_with("_env")) return false;
  const json::Value* name = value_at(document, key.part(0, 2) / std::string{"plugin"});
  const auto file = name != nullptr && name->is_string()
                        ? PluginPath::standard(home).find(PluginKind::notifier, lower(name->get_string()))
                        : std::nullopt;
  return !file || !with_secrets_masked(Plugin{*file}, {{option, {}}}).at(option).text.empty();
}

bool is_sound(const fs::path& home, const fs::path& root) try {
  check_named_things(home, load_project_settings(load_machine_settings(home), root));
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

fs::path SettingsFile::path() const {
  if (scope == Scope::machine) return machine_settings_file(directory);
  return scope == Scope::local ? ProjectPaths{directory}.local_settings()
                               : ProjectPaths{directory}.settings();
}

std::string SettingsFile::text() const {
  return fs::exists(path()) ? read_text_file(path(), largest_settings_file) : "";
}

void write_settings(const SettingsFile& file, const std::string& text) {
  const fs::path path = fs::weakly_canonical(file.path());
  if (file.scope == Scope::local) make_ignored_directory(file.path().parent_path());
  const bool has_returns = fs::exists(path) && contains(read_file(path), "\r\n");
  replace_file(path, has_returns ? replace_all(text, "\n", "\r\n") : text);
}

void render_changes(Page& page, const std::vector<SettingChange>& changes) {
  fs::path file;
  for (const SettingChange& change : changes) {
    if (std::exchange(file, change.file) != change.file) page.section(change.file);
    page.line({"  " + change.key,
               change.value.is_null() ? Cell{"removed", Tone::attention} : "= " + toml_literal(change.value),
               {change.previous.is_null() ? "" : " # was " + toml_literal(change.previous), Tone::faint}});
  }
}

bool is_machine_key(const SettingKey& key) {
  bool found = false;
  for_each_member<MachineSettings>(
      [&](std::string_view name, auto) { found = found || name == key.name(0); });
  return found;
}

bool is_secret_setting(const fs::path& home, const json::Value& document, const SettingKey& key) {
  static const Pattern telling{R"((?i)(token|secret|password|api_?key|token_command)$)"};
  static const Pattern telling_variable{R"re((?i)"\w*(token|secret|password|key)\w*=[^"])re"};
  static const Pattern telling_command{
      R"re((?i)((token|secret|password|api_?key)=|--(token|secret|password|api-key)(=| |",\s*"))(\\"|')?[^"'$\\\s]{8})re"};
  const json::Value& value = *value_at(document, key);
  if (value.is_bool() || value.is_null() || value == "") return false;
  const std::string written = json::write(value);
  return mask_secrets(written) != written || telling.found_in(key.text()) ||
         telling_command.found_in(written) ||
         (key.text().ends_with(".env") && telling_variable.found_in(written)) ||
         (key.name(0) == "notify" && key.steps.size() > 2 && is_secret_option(home, document, key));
}

json::Value shown_setting(const fs::path& home, const json::Value& document, const SettingKey& key) {
  json::Value value = value_in(document, key);
  if (value.is_null() || value.is_object() || is_list_of_tables(value)) return {};
  if (is_secret_setting(home, document, key)) value = secret_mask;
  return value;
}

SettingsEdit::SettingsEdit(Context& context) : context_{context}, lock_{lock_settings(context.home())} {}

json::Value SettingsEdit::document(const SettingsFile& file) const {
  return document_of(texts_.contains(file.path()) ? texts_.at(file.path()) : file.text(), file.path());
}

// A key that is not known to be harmless counts as a safety setting, so a new one is safe from the start.
void SettingsEdit::permit(Scope scope, const SettingKey& key, const std::optional<json::Value>& value) const {
  const bool is_harmless = scope != Scope::machine && value &&
                           (key.text() == "scheduler.serial" ||
                            (key.text() == "limits.drudgers" && value->is_int64() && value->get_int64() > 0));
  const Caller& caller = context_.caller();
  const std::string action = "change " + key.text();
  if (!is_harmless) require_right(caller, Right::safety, action);
  if (contains(Strings{"merge", "review", "release", "adr"}, key.name(0)))
    require_right(caller, Right::accept, action);
  if (caller.remote && is_machine_key(key) && !context_.machine_settings().allow_remote_config) {
    throw Conflict{fmt::format("cannot {} from here: only config.toml is trusted for it", action),
                   Hint{"change it in a terminal, or there run: drudge config set allow_remote_config true"}};
  }
}

void SettingsEdit::set(const SettingsFile& file, const SettingKey& key,
                       const std::optional<json::Value>& value) {
  if (value && (value->is_object() || is_list_of_tables(*value))) {
    for (const auto& [inner, leaf] : leaves_of(*value, key)) set(file, inner, leaf);
    return;
  }
  permit(file.scope, key, value);
  if (value && contains(json::write(*value), secret_mask))
    throw Invalid{fmt::format("the value of {} has a secret masked", key.text()),
                  Hint{"give the whole value"}};
  if (files_.emplace(file.path(), file).second) {
    texts_[file.path()] = file.text();
    // The editor does not know the file's name, for an error in it.
    document(file);
  }
  std::string& text = texts_.at(file.path());
  text = with_toml_value(text, key, value);
  if (text.size() > largest_settings_file) {
    throw Invalid{fmt::format("{} would be over the limit of {}", file.path().string(),
                              format_size(largest_settings_file))};
  }
  if (value && file.scope == Scope::project && mask_secrets(json::write(*value)) != json::write(*value)) {
    throw Invalid{fmt::format("the value of {} holds a secret, and drudge.toml is committed", key.text()),
                  Hint{"put the secret in env_file, and name its variable"}};
  }
}

void SettingsEdit::start_over() {
  files_.clear();
  texts_.clear();
}

std::vector<SettingChange> SettingsEdit::changes() const {
  std::vector<SettingChange> all;
  for (const auto& [path, file] : files_) {
    const json::Value before = document_of(file.text(), path);
    const json::Value after = document(file);
    auto leaves = leaves_of(before);
    leaves.merge(leaves_of(after));
    for (const auto& leaf : leaves) {
      const SettingKey& key = leaf.first;
      if (value_in(before, key) != value_in(after, key))
        all.push_back({file.scope, path, key.text(), shown_setting(context_.home(), before, key),
                       shown_setting(context_.home(), after, key)});
    }
  }
  return all;
}

// The projects that a change to config.toml must leave sound.
std::vector<fs::path> SettingsEdit::bystanders() const {
  std::vector<fs::path> roots;
  if (const auto root = context_.project_root()) roots.push_back(*root);
  if (fs::exists(context_.ledger_file())) {
    for (const ProjectRecord& project : list_projects(context_.ledger())) roots.push_back(project.root);
  }
  std::erase_if(roots, [&](const fs::path& root) { return !is_sound(context_.home(), root); });
  return roots;
}

Strings SettingsEdit::check() const try {
  const fs::path& home = context_.home();
  const Settings machine = load_machine_settings(home, texts_);
  std::set<std::string> warnings;
  const auto look_at = [&](const Settings& settings) {
    for (const std::string& warning : check_named_things(home, settings)) warnings.insert(warning);
  };
  std::set<fs::path> roots;
  for (const auto& [path, file] : files_) {
    if (file.scope == Scope::machine) {
      look_at(machine);
      for (const fs::path& root : bystanders()) roots.insert(root);
      continue;
    }
    roots.insert(file.directory);
    if (file.scope == Scope::local) continue;
    // Other checkouts have no local.toml to cover a wrong value.
    load_project_settings(
        machine, file.directory,
        Unsaved{{path, texts_.at(path)}, {ProjectPaths{file.directory}.local_settings(), ""}});
  }
  for (const fs::path& root : roots) look_at(load_project_settings(machine, root, texts_));
  return {warnings.begin(), warnings.end()};
} catch (const Invalid& error) {
  // Lines are those of a text that is never written, and there is no file to correct.
  static const Pattern line{R"(\.toml:\d+: )"};
  throw Invalid{"nothing was changed: " + line.replace(error.what(), ".toml: "),
                Hint{contains(error.hint(), "config check") ? "" : error.hint()}};
}

void SettingsEdit::save() const {
  json::Array keys;
  for (const SettingChange& change : changes())
    keys.push_back(json::Object{{"file", change.file.string()}, {"key", change.key}});
  if (keys.empty()) return;
  std::vector<std::pair<SettingsFile, std::string>> written;
  try {
    for (const auto& [path, file] : files_) {
      std::string before = file.text();
      if (before == texts_.at(path)) continue;
      write_settings(file, texts_.at(path));
      written.emplace_back(file, std::move(before));
    }
  } catch (const std::exception&) {
    for (const auto& [file, before] : written) write_settings(file, before);
    throw;
  }
  if (!fs::exists(context_.ledger_file())) return;
  Transaction transaction{context_.ledger()};
  log_event(transaction, "settings.changed", std::nullopt,
            {{"actor", context_.caller().name}, {"keys", keys}});
  transaction.commit();
}

}  // namespace drudge
