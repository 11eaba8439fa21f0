// The program: the CLI, and the roles in which drudge starts itself.
#include <csignal>

#include "cli/cli.hpp"
#include "cli/completion.hpp"
#include "cli/man_page.hpp"
#include "config/load.hpp"
#include "http/api.hpp"
#include "http/commands.hpp"
#include "ledger/projects.hpp"
#include "ledger/tasks.hpp"
#include "main/daemon.hpp"
#include "main/service.hpp"
#include "main/update.hpp"
#include "mcp/mcp.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/dispatch.hpp"
#include "pipeline/forge/sync.hpp"
#include "pipeline/hooks.hpp"
#include "pipeline/housekeeping.hpp"
#include "pipeline/notify.hpp"
#include "pipeline/ship/deployments.hpp"
#include "pipeline/ship/due_releases.hpp"
#include "session/daemon_record.hpp"
#include "session/last_good.hpp"
#include "session/supervisor.hpp"
#include "util/log.hpp"

namespace drudge {
namespace {

// While a file is broken, the variables that this process was started with serve.
void refresh_environment(const fs::path& home) try {
  load_env_file(load_machine_settings(home));
} catch (const Error& error) {
  log(LogLevel::debug, error.full_text());
}

// Notifications wait while config.toml is broken.
void announce(Site& site) try {
  deliver_soon(site, load_machine_settings(site.home));
} catch (const Error& error) {
  log(LogLevel::debug, error.full_text());
}

// With no scheduler, whoever has moved a Task also pushes its work and shows it.
void show_on_forge(Site& site, const TaskId& id) try {
  const auto task = find_task(site.ledger, id);
  if (task && task->project_id && !find_daemon(site.ledger))
    sync_if_due(site, project_of(site, *task), Extent::news);
} catch (const Error& error) {
  log(LogLevel::debug, error.full_text());
}

void check_settings(const Site& site, const std::string& project) try {
  check_and_keep(site, project_named(site.ledger, project));
} catch (const Error& error) {
  log(LogLevel::error, fmt::format("{}; the last good settings stay, if there are any", error.what()));
}

void add_commands_of_fronts() {
  for (const auto group : {add_daemon, add_service, http::add_access, http::add_preview, add_mcp, add_update,
                           add_completion, add_man_page})
    add_commands(group);
}

// `internal ROLE LEDGER SUBJECT`. A supervisor or a scheduler of one version may start the next version's
// program, so these forms stay as they are.
int run_internal(const std::string& role, const fs::path& ledger_file, const std::string& subject) try {
  set_log_level(parse_enum<LogLevel>(variable("DRUDGE_LOG_LEVEL").value_or("")).value_or(LogLevel::warn));
  if (role == "supervise") supervise(find_home(), ledger_file, RunDirectory{subject});
  if (role == "request") {
    add_commands_of_fronts();
    http::answer_call(ledger_file);
    return 0;
  }
  // The ledger may have been deleted with its Session still running, and is not made anew.
  if (!fs::exists(ledger_file)) return 0;
  Site site{find_home(), ledger_file};
  refresh_environment(site.home);
  if (role == "serve") run_daemon(site, subject);
  if (role == "start") dispatch(site, {subject});
  if (role == "advance") advance_after_session(site, {subject});
  const auto project = [&] { return load_project(site, project_named(site.ledger, subject)); };
  if (role == "sync") sync_if_due(site, project(), Extent::all);
  if (role == "deployments") follow_deployments(site, project(), Look::due);
  if (role == "releases") release_what_is_due(site, project());
  if (role == "advance" || role == "show") show_on_forge(site, {subject});
  if (role == "housekeeping") keep_house(site, load_machine_settings(site.home));
  if (role == "retry") retry_merge(site, {subject});
  if (role == "check") check_settings(site, subject);
  role == "hooks" ? run_hooks(site, project_named(site.ledger, subject)) : run_hooks_soon(site);
  // The role `announce` does only what every other ends with.
  role == "notify" ? deliver(site, subject) : announce(site);
  return 0;
} catch (const std::exception& error) {
  log(LogLevel::error, full_text(error));
  return 3;
}

}  // namespace
}  // namespace drudge

int main(int count, char** values) {
  std::signal(SIGPIPE, SIG_IGN);
  // An ignored SIGCHLD is inherited, and would lose every exit code.
  std::signal(SIGCHLD, SIG_DFL);
  const drudge::Strings arguments{values + 1, values + count};
  if (arguments.size() == 4 && arguments[0] == "internal")
    return drudge::run_internal(arguments[1], arguments[2], arguments[3]);
  drudge::add_commands_of_fronts();
  return drudge::run_cli(arguments);
}
