#include "cli/offers.hpp"

#include "ledger/listing.hpp"
#include "ledger/projects.hpp"
#include "plugin/loader.hpp"

namespace drudge {
namespace {

constexpr int most_tasks = 200;

bool is_one_of(const Parameter& parameter, const Strings& keys) { return contains(keys, parameter.key); }

// `id` and `after` also name other things, so there the help decides.
bool names_task(const Parameter& parameter) {
  return is_one_of(parameter, {"task", "parent", "depends_on", "blocks", "block", "unblock", "worker"}) ||
         (is_one_of(parameter, {"id", "ids", "before", "after"}) && parameter.help.starts_with("The task"));
}

Offers task_ids(Context& context, const std::string& typed) {
  if (!fs::exists(context.ledger_file())) return {};
  TaskFilter filter{.limit = most_tasks, .search = typed, .order = TaskOrder::changed};
  if (const auto root = context.project_root()) {
    if (const auto project = project_at(context.ledger(), *root)) filter.project = project->id;
  }
  Offers offers;
  for (const TaskLine& task : list_tasks(context.ledger(), filter))
    offers[task.id.text] = fmt::format("{}: {}", name_of(task.status), task.title);
  return offers;
}

Offers plugin_names(const Context& context, PluginKind kind) {
  Offers offers;
  for (const PluginFile& file : PluginPath::standard(context.home()).files()) {
    if (file.kind == kind) offers[file.name] = "";
  }
  return offers;
}

Offers harness_names(Context& context) {
  Offers offers = plugin_names(context, PluginKind::agent);
  for (const auto& harness : context.settings().agents) offers[harness.first] = "";
  return offers;
}

}  // namespace

Offers project_names(Context& context) {
  if (!fs::exists(context.ledger_file())) return {};
  Offers offers;
  for (const ProjectRecord& project : list_projects(context.ledger())) offers[project.name] = project.root;
  return offers;
}

Offers values_of_parameter(Context& context, const Parameter& parameter, const std::string& typed) {
  Offers choices;
  for (const std::string& choice : parameter.choices) choices[choice] = "";
  if (!choices.empty()) return choices;
  if (names_task(parameter)) return task_ids(context, typed);
  if (is_one_of(parameter, {"agent", "harness", "candidates"})) return harness_names(context);
  if (parameter.key == "sandbox") return plugin_names(context, PluginKind::sandbox);
  if (parameter.key == "forge") return plugin_names(context, PluginKind::forge);
  if (is_one_of(parameter, {"old_name", "into"}) || parameter.help == "The project")
    return project_names(context);
  if (is_one_of(parameter, {"workdir", "repo_mount", "evidence_dir"})) return any_folder();
  return parameter.file_only || is_one_of(parameter, {"path", "file", "out"}) ? any_file() : Offers{};
}

}  // namespace drudge
