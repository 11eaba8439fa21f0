#include "commands/context.hpp"

#include "config/load.hpp"
#include "ledger/backups.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/projects.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/hooks.hpp"
#include "pipeline/notify.hpp"
#include "session/daemon_record.hpp"
#include "session/last_good.hpp"
#include "util/patterns.hpp"
#include "workspace/repository.hpp"

namespace drudge {

Context::Context(Caller caller) : caller_{std::move(caller)}, home_{find_home()} {}

fs::path Context::ledger_file() {
  const fs::path named =
      caller_.ledger.empty() ? fs::path{variable("DRUDGE_DB").value_or("")} : caller_.ledger;
  if (named == ":memory:")
    throw Invalid{"the ledger cannot be in memory, since processes share it", Hint{"name a file"}};
  return named.empty() ? home_ / "ledger.sqlite" : caller_.directory / expand_home(named);
}

Site& Context::site() {
  if (site_) return *site_;
  refuse_emptied(ledger_file());
  return site_.emplace(home_, ledger_file());
}

Site& Context::current_site() {
  // A page or a tray that polls leaves that work to the scheduler.
  if (!caller_.remote || !find_daemon(ledger())) advance_all(site(), Busy::skip);
  return site();
}

void Context::deliver_notifications() {
  if (!site_ || !machine_settings_) return;
  deliver_soon(*site_, *machine_settings_);
  run_hooks_soon(*site_);
}

const Settings& Context::machine_settings() {
  if (machine_settings_) return *machine_settings_;
  Settings settings = load_machine_settings(home_);
  load_env_file(settings);
  return machine_settings_.emplace(std::move(settings));
}

std::optional<fs::path> Context::project_root() {
  if (!caller_.project.empty()) return project_named(ledger(), caller_.project).root;
  return caller_.directory.empty() ? std::nullopt : find_project_root(caller_.directory);
}

const Settings& Context::settings() {
  if (settings_) return *settings_;
  const auto root = project_root();
  return settings_.emplace(root ? load_project_settings(machine_settings(), *root) : machine_settings());
}

bool Context::use_last_good_settings(const Error& error) {
  if (!fs::exists(ledger_file()) || !find_daemon(ledger())) return false;
  const auto root = project_root();
  const auto record = root ? project_at(ledger(), *root) : std::nullopt;
  if (record) settings_ = last_good_settings(ledger(), *record);
  if (!settings_) return false;
  if (!machine_settings_) machine_settings_ = settings_;
  caller_.progress(warning_row(fmt::format("{}; the last good settings apply", error.what())));
  return true;
}

const Project* Context::find_project() {
  if (!project_) {
    const auto root = project_root();
    if (!root) return nullptr;
    const Settings& loaded = settings();
    project_ = Project{register_project(ledger(), *root, loaded.project.name), loaded};
  }
  return &*project_;
}

const Project& Context::project() {
  if (const Project* found = find_project()) return *found;
  if (caller_.directory.empty()) {
    Strings names;
    for (const ProjectRecord& record : list_projects(ledger())) names.push_back(record.name);
    if (names.empty())
      throw Invalid{"there is no project yet", Hint{"add one with: drudge project add PATH"}};
    throw Invalid{"this needs a project", Hint{"set project to one of: " + list_some(names)}};
  }
  const auto repository = find_repository(caller_.directory);
  if (!repository) {
    throw Invalid{
        fmt::format("{} is not in a git repository or a drudge project", caller_.directory.string()),
        Hint{"go to your repository and run: drudge init"}};
  }
  // This refuses a repository that has no commits, which `init` would only say next.
  [[maybe_unused]] const Branches branches{*repository, "origin"};
  throw Invalid{fmt::format("{} is not a drudge project yet", repository->string()),
                Hint{"run: drudge init"}};
}

std::optional<ProjectId> Context::project_id() {
  const Project* found = find_project();
  return found != nullptr ? std::optional{found->id} : std::nullopt;
}

void Context::show_on_forge() {
  if (!site_ || find_daemon(ledger())) return;
  for (const Poll& poll : list_polls(ledger())) {
    for (const TaskId& id : tasks_with_news(ledger(), poll.project_id, poll.seen_event, 1)) {
      spawn_internal(*site_, "show", id.text, {nowhere, nowhere, nowhere});
    }
  }
}

TaskId Context::task_id(const std::string& name) {
  const std::string text{trim(name)};
  if (!text.starts_with('#') && !contains(text, "://")) return get_task(ledger(), {text}).id;
  std::vector<TaskId> found;
  if (const auto number = Pattern{R"(^#(\d{1,9})$)"}.search(text)) {
    const auto root = project_root();
    const auto record = root ? project_at(ledger(), *root) : std::nullopt;
    found =
        tasks_numbered(ledger(), record ? std::optional{record->id} : std::nullopt, std::stoi((*number)[1]));
  } else if (const auto id =
                 task_at_url(ledger(), Pattern{R"((/\d+)(?:/[a-z]*)?(?:[?#].*)?$)"}.replace(text, R"(\1)"))) {
    found = {*id};
  }
  if (found.empty())
    throw NotFound{fmt::format("there is no task for {}", clip(text, 200)), Hint{"run: drudge forge sync"}};
  if (found.size() > 1)
    throw Conflict{fmt::format("{} is {} and {}, in different repositories", text, found[0], found[1]),
                   Hint{"name it by its address or its id"}};
  return found.front();
}

}  // namespace drudge
