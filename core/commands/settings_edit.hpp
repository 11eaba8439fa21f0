// Changes to settings files: gathered in memory, checked together, and then written.
#pragma once

#include "commands/context.hpp"
#include "config/load.hpp"
#include "config/setting_key.hpp"
#include "util/linux.hpp"

namespace drudge {

enum class Scope { project, local, machine };
BOOST_DESCRIBE_ENUM(Scope, project, local, machine)

struct SettingsFile {
  Scope scope = Scope::machine;
  // The project's root, or drudge's home.
  fs::path directory;

  fs::path path() const;
  // Empty when there is no such file.
  std::string text() const;
};

// A file keeps its line endings, and a link to it stays a link.
void write_settings(const SettingsFile& file, const std::string& text);

// Secrets are masked, and a value that is not there is null.
struct SettingChange {
  Scope scope{};
  fs::path file;
  std::string key;
  json::Value previous;
  json::Value value;
};
BOOST_DESCRIBE_STRUCT(SettingChange, (), (scope, file, key, previous, value))

void render_changes(Page& page, const std::vector<SettingChange>& changes);

// Whether only config.toml may set it.
bool is_machine_key(const SettingKey& key);
// Whether the value at this key of a file's document is a secret, or may hold one.
bool is_secret_setting(const fs::path& home, const json::Value& document, const SettingKey& key);
// That value as it may be shown; null when there is none, or it is a table.
json::Value shown_setting(const fs::path& home, const json::Value& document, const SettingKey& key);

// One process at a time has one.
class SettingsEdit {
 public:
  explicit SettingsEdit(Context& context);

  // What the file would hold now.
  json::Value document(const SettingsFile& file) const;
  // A table sets each of its keys, and no value removes the key. Throws Conflict when this caller may not.
  void set(const SettingsFile& file, const SettingKey& key, const std::optional<json::Value>& value);
  void start_over();

  std::vector<SettingChange> changes() const;
  // Returns warnings. Throws Invalid if the files would be refused, or would break a project that is sound.
  Strings check() const;
  // Writes every file, or none.
  void save() const;

 private:
  void permit(Scope scope, const SettingKey& key, const std::optional<json::Value>& value) const;
  std::vector<fs::path> bystanders() const;

  Context& context_;
  FileLock lock_;
  std::map<fs::path, SettingsFile> files_;
  Unsaved texts_;
};

}  // namespace drudge
