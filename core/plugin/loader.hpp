// Finds and loads plugins. A library stays loaded for as long as a copy of its Plugin lives.
#pragma once

#include <memory>
#include <vector>

#include "util/files.hpp"
#include "util/types.hpp"

struct drudge_plugin;

namespace drudge {

enum class PluginKind { agent, forge, notifier, sandbox, deployment };
BOOST_DESCRIBE_ENUM(PluginKind, agent, forge, notifier, sandbox, deployment)

struct PluginFile {
  PluginKind kind = PluginKind::agent;
  std::string name;
  fs::path path;
};
BOOST_DESCRIBE_STRUCT(PluginFile, (), (kind, name, path))

class Plugin {
 public:
  // Throws Invalid when the file is not that plugin, or speaks another version of the interface.
  explicit Plugin(PluginFile file);

  const PluginFile& file() const { return file_; }
  std::string version() const;
  std::string_view declared_options() const;

  // Null when the plugin has no such table.
  template <class Table>
  const Table* optional_table(const char* id) const {
    return static_cast<const Table*>(find_table(id, sizeof(Table)));
  }
  template <class Table>
  const Table& table(const char* id) const {
    const auto* found = optional_table<Table>(id);
    if (found == nullptr) refuse(fmt::format("it has no table {}", id));
    return *found;
  }

 private:
  const void* find_table(const char* id, std::size_t size) const;
  [[noreturn]] void refuse(std::string_view cause) const;

  PluginFile file_;
  std::shared_ptr<const drudge_plugin> entry_;
};

// The folders that hold plugins. An earlier one hides a later one's plugin of the same name.
class PluginPath {
 public:
  explicit PluginPath(std::vector<fs::path> folders) : folders_{std::move(folders)} {}
  // DRUDGE_PLUGIN_PATH, the home's `plugins`, and the folder beside the program.
  static PluginPath standard(const fs::path& home);

  std::vector<PluginFile> files() const;
  std::optional<PluginFile> find(PluginKind kind, const std::string& name) const;
  // Throws NotFound, with the nearest name.
  Plugin load(PluginKind kind, const std::string& name) const;

 private:
  std::vector<fs::path> folders_;
};

}  // namespace drudge
