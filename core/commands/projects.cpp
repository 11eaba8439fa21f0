// project list, detect, rename and remove
#include "ledger/projects.hpp"

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/rights.hpp"
#include "commands/settings_edit.hpp"
#include "config/load.hpp"
#include "config/toml.hpp"
#include "config/toml_edit.hpp"
#include "ledger/listing.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/control.hpp"
#include "pipeline/upkeep.hpp"
#include "workspace/detect.hpp"

namespace drudge {
namespace {

struct ProjectView {
  std::string name;
  fs::path path;
  bool missing = false;
  std::map<std::string, std::int64_t> tasks_by_status;
};
BOOST_DESCRIBE_STRUCT(ProjectView, (), (name, path, missing, tasks_by_status))

struct Projects : Paged {
  std::vector<ProjectView> projects;
};
BOOST_DESCRIBE_STRUCT(Projects, (Paged), (projects))

ProjectView view_of(const Ledger& ledger, const ProjectRecord& project) {
  return {project.name, project.root, !fs::exists(ProjectPaths{project.root}.settings()),
          count_tasks(ledger, project.id)};
}

Projects list(Context& context, const Paging& given) {
  Projects result;
  for (const ProjectRecord& project : list_projects(context.ledger()))
    result.projects.push_back(view_of(context.ledger(), project));
  page_in_memory(result.projects, given, result, [](const ProjectView& view) { return view.name; });
  return result;
}

void render_projects(Page& page, const Projects& result) {
  if (result.projects.empty())
    return page.line("There are no projects yet. In a repository, run: drudge init");
  std::vector<Row> rows;
  for (const ProjectView& project : result.projects) {
    Strings counts;
    for (const auto& [status, count] : project.tasks_by_status)
      counts.push_back(fmt::format("{} {}", count, lower(status)));
    rows.push_back(
        {{project.name, Tone::strong},
         project.missing ? Cell{project.path.string() + " (missing)", Tone::bad} : project.path.string(),
         join(counts, ", ")});
  }
  page.table({"NAME", "PATH", "TASKS"}, rows);
  result.render_footer(page);
}

// The new text is checked before it replaces the old.
void rewrite_settings(Context& context, const fs::path& root, const std::string& text) {
  load_project_settings(context.machine_settings(), root, text);
  write_settings({Scope::project, root}, text);
}

struct Detect {
  bool dry_run = false;
  bool force = false;
};
BOOST_DESCRIBE_STRUCT(Detect, (), (dry_run, force))

struct Detection : Detected {
  bool dry_run = false;
  // The settings that it sets, as "key = value".
  Strings changes;
};
BOOST_DESCRIBE_STRUCT(Detection, (Detected), (dry_run, changes))

Detection detect_settings(Context& context, const Detect& given) {
  const Project& project = context.project();
  const auto& repositories = project.settings.repositories;
  Strings paths;
  for (const RepositorySettings& repository : repositories) paths.push_back(repository.path);
  Detection result{detect(project.root, paths), given.dry_run};
  std::string text = read_text_file(project.paths().settings(), largest_settings_file);
  const auto offer = [&](const std::string& table, const std::string& key, const Strings& current,
                         const Strings& found) {
    if (found.empty() || found == current || (!current.empty() && !given.force)) return;
    text = with_toml_value(text, SettingKey::parse(table) / key, json::from(found));
    result.changes.push_back(fmt::format("{}.{} = {}", table, key, toml_literal(json::from(found))));
  };
  for (std::size_t i = 0; i < repositories.size(); ++i) {
    const std::string table = fmt::format("repositories[{}]", i);
    offer(table, "verify", repositories[i].verify, result.repositories[i].verify);
    offer(table, "copy", repositories[i].copy, result.repositories[i].copy);
    offer(table, "setup", repositories[i].setup, result.repositories[i].setup);
  }
  offer("agent", "env", project.settings.agent.env, result.env);
  if (!given.dry_run && !result.changes.empty()) rewrite_settings(context, project.root, text);
  return result;
}

void render_detection(Page& page, const Detection& result) {
  if (result.changes.empty())
    return page.line("Found nothing to add. With --force, what is found replaces what is set.");
  page.section(result.dry_run ? "Would set in drudge.toml" : "Set in drudge.toml",
               join(result.changes, "\n"));
}

struct Rename {
  std::string old_name;
  std::string new_name;
};
BOOST_DESCRIBE_STRUCT(Rename, (), (old_name, new_name))

ProjectView rename(Context& context, const Rename& given) {
  const ProjectRecord project = project_named(context.ledger(), given.old_name);
  const std::string name{trim(given.new_name)};
  if (name.empty()) throw Invalid{"a project needs a name"};
  for (const ProjectRecord& other : list_projects(context.ledger())) {
    if (other.id != project.id && lower(other.name) == lower(name))
      throw Conflict{fmt::format("the project at {} is named {}", other.root.string(), other.name)};
  }
  const std::string text =
      with_toml_value(read_text_file(ProjectPaths{project.root}.settings(), largest_settings_file),
                      SettingKey::parse("project.name"), json::from(name));
  if (const Settings settings = load_project_settings(context.machine_settings(), project.root, text);
      settings.project.name != name) {
    settings.refuse("project.name", "this name overrides the one in drudge.toml", Hint{"change it there"});
  }
  rewrite_settings(context, project.root, text);
  return view_of(context.ledger(), register_project(context.ledger(), project.root, name));
}

struct Remove {
  std::string name;
  bool force = false;
};
BOOST_DESCRIBE_STRUCT(Remove, (), (name, force))

ProjectView remove(Context& context, const Remove& given) {
  Site& site = context.current_site();
  const ProjectRecord project = project_named(site.ledger, given.name);
  ProjectView view = view_of(site.ledger, project);
  const std::vector<TaskLine> tasks = list_tasks(site.ledger, {.project = project.id});
  if (!tasks.empty() && !given.force) {
    throw Conflict{
        fmt::format("cannot remove {}: it has {}", project.name, count_of(std::ssize(tasks), "task")),
        Hint{"add --force to remove them too; their branches stay"}};
  }
  for (const TaskLine& line : tasks) {
    if (get_task(site.ledger, line.id).is_under_way()) stop_task(site, line.id, context.caller().name);
  }
  for (const Drudger& drudger : list_drudgers(site.ledger)) {
    if (drudger.project_id == project.id)
      nuke(site, project, drudger.slot,
           [&](const TaskId& task) { stop_task(site, task, context.caller().name); });
  }
  for (const TaskLine& line : tasks) delete_task(site, line.id);
  Transaction transaction{site.ledger};
  remove_project(transaction, project);
  transaction.commit();
  return view;
}

}  // namespace

void add_projects(Commands& commands) {
  commands.push_back(define({"project list", "List the registered projects", Effects::reads, with_paging({})},
                            list, render_projects));
  commands.push_back(
      needing(Right::safety,
              destructive(define({"project detect",
                                  "Fill in setup, copy, verify and agent.env from the repository's files",
                                  Effects::writes,
                                  {{"dry_run", "Only show what it would set"},
                                   {"force", "Also replace what is set already", Form::option, {"-f"}}}},
                                 detect_settings, render_detection))));
  commands.push_back(needing(
      Right::safety,
      define({"project rename",
              "Rename a project, in the ledger and in its drudge.toml",
              Effects::writes,
              {{"old_name", "Its name now", Form::argument}, {"new_name", "Its new name", Form::argument}}},
             rename, [](Page& page, const ProjectView& project) {
               page.line({"The project is now", {project.name, Tone::strong}});
             })));
  commands.push_back(needing(
      Right::safety,
      destructive(define({"project remove",
                          "Forget a project and nuke its Drudgers; its repositories and branches stay",
                          Effects::writes,
                          {{"name", "The project", Form::argument},
                           {"force", "Also remove its tasks", Form::option, {"-f"}}}},
                         remove, [](Page& page, const ProjectView& project) {
                           page.line({"Removed the project", {project.name, Tone::strong}});
                         }))));
}

}  // namespace drudge
