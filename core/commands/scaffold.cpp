#include "commands/scaffold.hpp"

#include "config/scaffolds.hpp"
#include "plugin/file_name.hpp"

namespace drudge {

PluginUse use_of(PluginKind kind, const std::string& name) {
  switch (kind) {
    case PluginKind::agent: return {"drudge.toml", fmt::format("[agent]\nharness = \"{}\"", name)};
    case PluginKind::forge: return {"drudge.toml", fmt::format("[forge]\nkind = \"{}\"", name)};
    case PluginKind::sandbox: return {"drudge.toml", fmt::format("[sandbox]\nbackend = \"{}\"", name)};
    case PluginKind::notifier: return {"config.toml", fmt::format("[[notify]]\nplugin = \"{}\"", name)};
    case PluginKind::deployment: break;
  }
  return {"drudge.toml", fmt::format("[[deployments]]\nplugin = \"{}\"", name)};
}

std::string check_command(PluginKind kind, const std::string& name) {
  return fmt::format("drudge plugin check build/{}{}", plugin_file_name(kind, name),
                     kind == PluginKind::agent ? " --recording recordings" : "");
}

std::map<std::string, std::string> scaffold(PluginKind kind, const std::string& name) {
  const PluginUse use = use_of(kind, name);
  const std::map<std::string, std::string> values{
      {"kind", name_of(kind)},
      {"name", name},
      {"check",
       kind == PluginKind::agent ? ", '--recording', meson.project_source_root() / 'recordings'" : ""},
      {"check_command", check_command(kind, name)},
      {"settings_file", use.file},
      {"settings", use.settings}};
  std::map<std::string, std::string> files{
      {name + ".cpp", replace_all(scaffold_file(name_of(kind) + ".cpp"), "example", name)},
      {"meson.build", fill_template(scaffold_file("meson.build.in"), values)},
      {"README.md", fill_template(scaffold_file("README.md.in"), values)}};
  if (kind == PluginKind::forge || kind == PluginKind::deployment)
    files["rest.hpp"] = scaffold_file("rest.hpp");
  if (kind == PluginKind::agent) {
    for (const char* path : {"recordings/success.jsonl", "recordings/success.expect"})
      files[path] = scaffold_file(path);
  }
  return files;
}

}  // namespace drudge
