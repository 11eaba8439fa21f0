#include "plugin/file_name.hpp"

#include "util/error.hpp"

namespace drudge {

std::string plugin_file_name(PluginKind kind, std::string_view name) {
  return fmt::format("drudge-{}-{}.so", name_of(kind), name);
}

std::optional<PluginFile> as_plugin_file(const fs::path& path) {
  const std::string stem = path.stem();
  for (const PluginKind kind : values_of<PluginKind>()) {
    const std::string prefix = fmt::format("drudge-{}-", name_of(kind));
    if (path.extension() == ".so" && stem.starts_with(prefix) && stem != prefix)
      return PluginFile{kind, stem.substr(prefix.size()), path};
  }
  return std::nullopt;
}

PluginFile plugin_file_at(const fs::path& path) {
  if (!fs::is_regular_file(path))
    throw NotFound{"there is no file " + path.string(), Hint{"build the plugin, and name its .so file"}};
  if (auto file = as_plugin_file(path)) return std::move(*file);
  throw Invalid{
      fmt::format("{} is not named like a plugin", path.string()),
      Hint{"name it drudge-KIND-NAME.so, where KIND is one of: " + join(names_of<PluginKind>(), ", ")}};
}

}  // namespace drudge
