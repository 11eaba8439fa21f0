#include "plugin/loader.hpp"

#include <drudge/plugin.h>

#include <algorithm>
#include <boost/dll/shared_library.hpp>

#include "plugin/file_name.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/linux.hpp"

namespace drudge {
namespace {

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

Plugin::Plugin(PluginFile file) : file_{std::move(file)} {
  auto library = std::make_shared<boost::dll::shared_library>();
  try {
    library->load(file_.path.native(), boost::dll::load_mode::rtld_now);
  } catch (const std::exception& error) {
    const std::string_view said = error.what();
    const std::string lead = fmt::format("{}: ", file_.path.string());
    const auto at = said.find(lead);
    const auto cause = at == std::string_view::npos ? said : said.substr(at + lead.size());
    refuse(fmt::format("it is not a loadable shared library ({})", cause.substr(0, cause.rfind("): "))));
  }
  if (!library->has(DRUDGE_PLUGIN_SYMBOL))
    refuse("it is not a plugin, since it exports no " DRUDGE_PLUGIN_SYMBOL);
  entry_ = {library, &library->get<const drudge_plugin>(DRUDGE_PLUGIN_SYMBOL)};

  if (entry_->interface_version != DRUDGE_PLUGIN_INTERFACE) {
    refuse(fmt::format("it speaks version {} of the plugin interface, and this drudge speaks version {}",
                       entry_->interface_version, DRUDGE_PLUGIN_INTERFACE));
  }
  if (entry_->size < sizeof(drudge_plugin) || entry_->table == nullptr) refuse("its entry is incomplete");
  if (or_empty(entry_->kind) != name_of(file_.kind) || or_empty(entry_->name) != file_.name) {
    refuse(fmt::format("it says that it is the {} {}", or_empty(entry_->kind), or_empty(entry_->name)));
  }
}

std::string Plugin::version() const { return std::string{or_empty(entry_->version)}; }

std::string_view Plugin::declared_options() const {
  return entry_->options != nullptr ? entry_->options : "{}";
}

const void* Plugin::find_table(const char* id, std::size_t size) const {
  const void* found = entry_->table(id);
  if (found != nullptr && *static_cast<const std::uint32_t*>(found) < size) {
    refuse(fmt::format("its table {} is incomplete", id));
  }
  return found;
}

void Plugin::refuse(std::string_view cause) const {
  throw Invalid{fmt::format("cannot load the plugin {}: {}", file_.path.string(), cause),
                Hint{"remove that file, or replace it with a plugin built for this drudge"}};
}

PluginPath PluginPath::standard(const fs::path& home) {
  std::vector<fs::path> folders;
  for (const std::string& folder : split(variable("DRUDGE_PLUGIN_PATH").value_or(""), ':')) {
    if (!folder.empty()) folders.push_back(fs::absolute(folder));
  }
  folders.push_back(home / "plugins");
  folders.push_back(own_program().parent_path() / "plugins");
  return PluginPath{std::move(folders)};
}

std::vector<PluginFile> PluginPath::files() const {
  std::map<std::pair<PluginKind, std::string>, fs::path> first_found;
  for (const fs::path& folder : folders_) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator{folder, missing}) {
      if (const auto file = as_plugin_file(entry.path()))
        first_found.try_emplace({file->kind, file->name}, file->path);
    }
  }
  std::vector<PluginFile> all;
  all.reserve(first_found.size());
  for (const auto& [key, path] : first_found) all.push_back({key.first, key.second, path});
  return all;
}

std::optional<PluginFile> PluginPath::find(PluginKind kind, const std::string& name) const {
  if (contains(name, "/")) return std::nullopt;
  for (const fs::path& folder : folders_) {
    const fs::path path = folder / plugin_file_name(kind, name);
    if (fs::exists(path)) return PluginFile{kind, name, path};
  }
  return std::nullopt;
}

Plugin PluginPath::load(PluginKind kind, const std::string& name) const {
  if (auto file = find(kind, name)) return Plugin{std::move(*file)};
  Strings installed;
  for (const PluginFile& file : files()) {
    if (file.kind == kind) installed.push_back(file.name);
  }
  const auto close = nearest(name, installed);
  throw NotFound{
      fmt::format("there is no {} plugin named {}", name_of(kind), name),
      Hint{close ? fmt::format("did you mean {}? These are installed: {}", *close, join(installed, ", "))
                 : "run: drudge plugin install FILE, or name its folder in DRUDGE_PLUGIN_PATH"}};
}

}  // namespace drudge
