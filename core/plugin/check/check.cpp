// What holds for a plugin of any kind, and the choice of its suite.
#include "plugin/check/check.hpp"

#include <cstring>

#include "plugin/call.hpp"
#include "plugin/check/suite.hpp"
#include "plugin/file_name.hpp"
#include "util/linux.hpp"

namespace drudge::conformance {
namespace {

// After its size, a table holds only functions.
template <class Table>
void check_table(const Table* table, const char* id) {
  constexpr std::size_t width = sizeof(drudge_function);
  for (std::size_t slot = 1; table != nullptr && slot < sizeof(Table) / width; ++slot) {
    std::uintptr_t function = 0;
    std::memcpy(&function, reinterpret_cast<const char*>(table) + (slot * width), width);
    expect(function != 0, fmt::format("function {} of its table {} is null", slot, id));
  }
}

template <class Table>
void required(const Plugin& plugin, const char* id) {
  check_table(&plugin.table<Table>(id), id);
}

template <class Table>
void optional(const Plugin& plugin, const char* id) {
  check_table(plugin.optional_table<Table>(id), id);
}

void check_tables(const Plugin& plugin) {
  expect(plugin.optional_table<std::uint32_t>("drudge.unknown/1") == nullptr,
         "it gives a table for an id that it cannot know, where it must give NULL");
  switch (plugin.file().kind) {
    case PluginKind::agent:
      required<drudge_harness>(plugin, DRUDGE_HARNESS);
      optional<drudge_harness_poll>(plugin, DRUDGE_HARNESS_POLL);
      return optional<drudge_harness_attach>(plugin, DRUDGE_HARNESS_ATTACH);
    case PluginKind::forge:
      required<drudge_forge>(plugin, DRUDGE_FORGE);
      optional<drudge_forge_reruns>(plugin, DRUDGE_FORGE_RERUNS);
      optional<drudge_forge_threads>(plugin, DRUDGE_FORGE_THREADS);
      return optional<drudge_forge_releasing>(plugin, DRUDGE_FORGE_RELEASING);
    case PluginKind::sandbox:
      for (const char* id : {DRUDGE_SANDBOX_PROBE, DRUDGE_SANDBOX_PLAN, DRUDGE_SANDBOX_BUILD,
                             DRUDGE_SANDBOX_ADMIT, DRUDGE_SANDBOX_LOGIN})
        optional<drudge_sandbox_extra>(plugin, id);
      return required<drudge_sandbox>(plugin, DRUDGE_SANDBOX);
    case PluginKind::notifier: return required<drudge_notifier>(plugin, DRUDGE_NOTIFIER);
    case PluginKind::deployment: return required<drudge_deployment>(plugin, DRUDGE_DEPLOYMENT);
  }
}

std::string loads(const Trial& trial) {
  const Plugin& plugin = trial.plugin;
  expect(!plugin.version().empty(), "its version is empty");
  check_tables(plugin);
  const Strings types = names_of<OptionType>();
  for (const auto& [name, declared] : declarations_of(plugin)) {
    expect(contains(types, declared.type),
           fmt::format("the type of its option {} is not one of: {}", name, join(types, ", ")));
    expect(!declared.help.empty(), fmt::format("its option {} has no help", name));
  }
  Options defaults = checked_options(plugin, {}, "options");
  std::erase_if(defaults, [](const auto& entry) { return entry.second.text.empty(); });
  trial.at("among its defaults");
  checked_options(plugin, defaults, "options");
  return plugin.version();
}

Suite suite_for(PluginKind kind, const Given& given) {
  switch (kind) {
    case PluginKind::agent: return harness_suite(given);
    case PluginKind::forge: return forge_suite();
    case PluginKind::notifier: return notifier_suite();
    case PluginKind::sandbox: return sandbox_suite();
    case PluginKind::deployment: break;
  }
  return deployment_suite();
}

}  // namespace

Options Trial::options() const {
  auto declared = declarations_of(plugin);
  std::map<std::string, Strings> lists;
  Options typed;
  for (const std::string& option : given.options) {
    const std::string name = option.substr(0, option.find('='));
    const std::string value = option.substr(name.size() + 1);
    const std::string& type = declared[name].type;
    if (type == "list") lists[name].push_back(value);
    typed[name].text = type == "list"                   ? json::encode(lists[name])
                       : type == "text" || type.empty() ? json::encode(value)
                                                        : json::write(json::parse(value, "--option " + name));
  }
  return typed;
}

Checked check_loading(const Given& given) {
  return run_apart({"it loads, with whole tables and options", loads}, given);
}

std::optional<std::string> fault_in_loading(const fs::path& file) {
  if (file.parent_path().parent_path() == own_program().parent_path()) return std::nullopt;
  const Checked loaded = check_loading({.file = file, .timeout = 10s});
  return loaded.result == Verdict::failed ? std::optional{loaded.detail} : std::nullopt;
}

std::vector<Checked> check_plugin(const Given& given, const std::function<void(const Checked&)>& progress) {
  const Suite suite = suite_for(plugin_file_at(given.file).kind, given);
  std::vector<Checked> all{check_loading(given)};
  progress(all.back());
  if (all.back().result == Verdict::failed) return all;
  for (const Check& check : suite) progress(all.emplace_back(run_apart(check, given)));
  return all;
}

}  // namespace drudge::conformance
