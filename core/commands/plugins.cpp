// plugin list, install and remove
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/plugin_authoring.hpp"
#include "commands/scaffold.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "plugin/check/check.hpp"
#include "plugin/file_name.hpp"
#include "session/run_directory.hpp"

namespace drudge {
namespace {

struct PluginView : PluginFile {
  std::string version;
};
BOOST_DESCRIBE_STRUCT(PluginView, (PluginFile), (version))

struct BrokenPlugin : PluginFile {
  std::string error;
};
BOOST_DESCRIBE_STRUCT(BrokenPlugin, (PluginFile), (error))

struct Plugins {
  std::vector<PluginView> plugins;
  std::vector<BrokenPlugin> broken;
};
BOOST_DESCRIBE_STRUCT(Plugins, (), (plugins, broken))

Plugins list_plugins(Context& context, const NoParameters&) {
  Plugins result;
  for (const PluginFile& file : PluginPath::standard(context.home()).files()) {
    try {
      if (const auto fault = conformance::fault_in_loading(file.path)) {
        result.broken.push_back(
            {file, contains(*fault, file.path.native()) ? *fault : file.path.string() + ": " + *fault});
        continue;
      }
      result.plugins.push_back({file, Plugin{file}.version()});
    } catch (const Invalid& error) {
      result.broken.push_back({file, error.full_text()});
    }
  }
  return result;
}

void render_plugins(Page& page, const Plugins& result) {
  std::vector<Row> rows;
  rows.reserve(result.plugins.size());
  for (const PluginView& plugin : result.plugins)
    rows.push_back({name_of(plugin.kind), {plugin.name, Tone::strong}, plugin.version, plugin.path.string()});
  page.table({"KIND", "NAME", "VERSION", "PATH"}, rows);
  for (const BrokenPlugin& plugin : result.broken) page.line(warning_row(plugin.error));
}

fs::path users_folder(const Context& context) { return context.home() / "plugins"; }

// The file that drudge loads under this name.
std::optional<fs::path> in_use(const Context& context, PluginKind kind, const std::string& name) {
  const auto found = PluginPath::standard(context.home()).find(kind, name);
  return found ? std::optional{found->path} : std::nullopt;
}

struct InstallPlugin {
  fs::path file;
};
BOOST_DESCRIBE_STRUCT(InstallPlugin, (), (file))

struct InstalledPlugin : PluginView {
  // The file that had this name before.
  std::optional<fs::path> replaces;
  // One in DRUDGE_PLUGIN_PATH, which is loaded in its place.
  std::optional<fs::path> hidden_by;
};
BOOST_DESCRIBE_STRUCT(InstalledPlugin, (PluginView), (replaces, hidden_by))

InstalledPlugin install(Context& context, const InstallPlugin& given) {
  const PluginFile source = plugin_file_at(below(context.caller().directory, given.file));
  const conformance::Checked loaded = conformance::check_loading({.file = source.path});
  if (loaded.result != conformance::Verdict::passed) {
    throw Invalid{
        fmt::format("cannot install the {} plugin {}: {}", name_of(source.kind), source.name, loaded.detail)};
  }
  const fs::path target = users_folder(context) / source.path.filename();
  InstalledPlugin result{{{source.kind, source.name, target}, loaded.detail},
                         in_use(context, source.kind, source.name)};
  make_private_directory(context.home());
  make_private_directory(users_folder(context));
  // A process that has the old file loaded keeps it.
  replace_file(target, read_file(source.path));
  if (in_use(context, source.kind, source.name) != target)
    result.hidden_by = std::exchange(result.replaces, {});
  return result;
}

void render_installed(Page& page, const InstalledPlugin& result) {
  page.line({{"Installed", Tone::good},
             fmt::format("the {} plugin {} {} as {}", name_of(result.kind), result.name, result.version,
                         result.path.string())});
  if (result.hidden_by)
    page.line(warning_row("DRUDGE_PLUGIN_PATH hides it with " + result.hidden_by->string()));
  if (result.replaces && result.replaces != result.path)
    page.line("It is loaded in place of " + result.replaces->string());
  const PluginUse use = use_of(result.kind, result.name);
  if (!result.replaces) page.section("To use it, add to " + use.file, use.settings);
}

struct RemovePlugin {
  PluginKind kind = PluginKind::agent;
  std::string name;
  bool force = false;
};
BOOST_DESCRIBE_STRUCT(RemovePlugin, (), (kind, name, force))

struct RemovedPlugin : PluginFile {
  // The file that has this name now.
  std::optional<fs::path> replaced_by;
};
BOOST_DESCRIBE_STRUCT(RemovedPlugin, (PluginFile), (replaced_by))

// Only its own plugin can empty or destroy a sandbox.
void refuse_while_needed(const Ledger& ledger, const PluginFile& file) {
  for (const Drudger& drudger : list_drudgers(ledger)) {
    if (file.kind == PluginKind::sandbox && !drudger.sandbox.text.empty() &&
        json::decode<SandboxSpec>(drudger.sandbox.text).plugin == file.name) {
      throw Conflict{
          fmt::format("cannot remove {}: it made the sandbox of {} in {}", file.name,
                      ProjectPaths::drudger_name(drudger.slot), get_project(ledger, drudger.project_id).name),
          Hint{"first remove that with drudge drudger nuke, or add --force"}};
    }
    if (file.kind != PluginKind::agent || !drudger.session_id) continue;
    const Plan plan = RunDirectory{get_session(ledger, *drudger.session_id).run_dir}.read_plan();
    if (plan.agent && plan.agent->harness.plugin.path == file.path) {
      throw Conflict{fmt::format("cannot remove {}: {} is running with it", file.name, plan.task),
                     Hint{"wait for that task, or add --force"}};
    }
  }
}

RemovedPlugin remove_plugin(Context& context, const RemovePlugin& given) {
  const auto file = PluginPath{{users_folder(context)}}.find(given.kind, given.name);
  if (!file) {
    const auto other = in_use(context, given.kind, given.name);
    throw NotFound{
        fmt::format("you have installed no {} plugin named {}", name_of(given.kind), clip(given.name, 80)),
        Hint{other ? other->string() + " is outside drudge's home, and is left alone"
                   : "run: drudge plugin list"}};
  }
  if (!given.force && fs::exists(context.ledger_file())) refuse_while_needed(context.ledger(), *file);
  fs::remove(file->path);
  return {*file, in_use(context, given.kind, given.name)};
}

void render_removed(Page& page, const RemovedPlugin& result) {
  page.line({{"Removed", Tone::good}, result.path.string()});
  if (result.replaced_by) page.line(fmt::format("{} is now {}", result.name, result.replaced_by->string()));
}

}  // namespace

void add_plugins(Commands& commands) {
  commands.push_back(define(
      {.name = "plugin list", .help = "List the plugins that are found", .survives_bad_settings = true},
      list_plugins, render_plugins));
  commands.push_back(define({.name = "plugin install",
                             .help = "Copy a plugin into drudge's home, if it loads",
                             .effects = Effects::writes,
                             .parameters = {{"file", "The plugin, drudge-KIND-NAME.so", Form::argument}},
                             .local_only = true,
                             .survives_bad_settings = true},
                            install, render_installed));
  commands.push_back(
      define({.name = "plugin remove",
              .help = "Remove a plugin that you have installed",
              .effects = Effects::writes,
              .parameters = {{"kind", "agent, forge, notifier, sandbox or deployment", Form::argument},
                             {"name", "The plugin", Form::argument},
                             {"force", "Even while a session or a sandbox needs it"}},
              .local_only = true,
              .survives_bad_settings = true,
              .destructive = true},
             remove_plugin, render_removed));
  add_plugin_authoring(commands);
}

}  // namespace drudge
