#include "pipeline/hooks.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "util/crypto.hpp"
#include "util/json_codec.hpp"
#include "util/log.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr std::size_t output_kept = 4 * KiB;

// The shell keeps the time limit, the lock (descriptor 3) and the record itself, so drudge may die meanwhile.
// The mark is on the disk before the command starts, which therefore never starts twice.
constexpr const char* wrapper = R"(: > "$1/started" && sync "$1" || exit
timeout -k 5 "$2" sh -c "$3" hook 3>&-
echo $? > "$1/exit")";

std::map<std::string, std::string> facts_of(const Ledger& ledger, const Project& project,
                                            const HookCause& cause) {
  const Task task = get_task(ledger, cause.task_id);
  const Changes changes = changes_of(ledger, task.id);
  const auto merged = std::ranges::find(changes, cause.repository, &Change::repository);
  const Change change = merged != changes.end() ? *merged : changes.empty() ? Change{} : changes.front();
  std::map<std::string, std::string> facts{{"project_root", project.root},
                                           {"task_id", task.id.text},
                                           {"task_title", task.title},
                                           {"branch", change.branch},
                                           {"base", change.base_branch}};
  if (!cause.session_id) {
    facts.insert({{"repository", change.repository}, {"commit", change.merged.text}});
    return facts;
  }
  // What has DRUDGE_SESSION_ID counts as that Session's leftover, and is ended.
  const Session session = get_session(ledger, *cause.session_id);
  facts.insert({{"settled_session", session.id.text},
                {"session_kind", name_of(session.kind)},
                {"session_outcome", name_of(session.outcome)},
                {"harness", session.harness},
                {"run_dir", session.run_dir},
                {"workspace", session.slot ? project.paths().workspace(*session.slot).string() : ""}});
  return facts;
}

// A path may start with a variable, and is not there while that is unset.
bool is_there(const std::string& path) {
  const std::size_t slash = std::min(path.find('/'), path.size());
  const auto start = path.starts_with('$') ? variable(path.substr(1, slash - 1)) : path.substr(0, slash);
  std::error_code unreadable;
  return start && fs::exists(expand_home(*start + path.substr(slash)), unreadable);
}

// Turns each cause into a run of each hook that wants it.
void plan_runs(Ledger& ledger, const Project& project) {
  if (!has_hook_causes(ledger, project.id)) return;
  Transaction transaction{ledger};
  for (const HookCause& cause : take_hook_causes(transaction, project.id)) {
    const HookMoment moment = cause.session_id ? HookMoment::session : HookMoment::merge;
    for (const auto& [name, hook] : project.settings.hooks) {
      if (std::ranges::count(hook.on, moment) == 0 || !is_active(hook)) continue;
      add_hook_run(transaction, {0, project.id, name, name_of(moment), cause.task_id, random_hex(32),
                                 facts_of(ledger, project, cause)});
    }
  }
  transaction.commit();
}

fs::path directory_of(const fs::path& root, const HookRun& run) {
  return ProjectPaths{root}.state() / "hooks" / run.key;
}

void save(Ledger& ledger, const HookRun& run) {
  Transaction transaction{ledger};
  save_hook_run(transaction, run);
  transaction.commit();
}

void execute(const Site& site, const Project& project, const HookSettings& hook, const HookRun& run,
             const FileLock& lock) {
  const fs::path directory = directory_of(project.root, run);
  make_ignored_directory(project.paths().state());
  fs::create_directories(directory);
  auto facts = run.facts;
  facts.insert({{"hook", run.hook}, {"hook_on", run.on}, {"hook_key", run.key}});
  Environment env =
      without(without(current_environment(), project.settings.withheld_env), project.settings.release.env);
  for (const auto& [name, value] : facts) env["DRUDGE_" + upper(name)] = value;
  env["DRUDGE_DB"] = site.ledger.file();
  const Fd input = memory_file(json::encode(facts) + "\n");
  const Fd output = open_for_appending(directory / "output");
  const std::string limit = fmt::format("{:.3f}", to_seconds(hook.time));
  wait_for(spawn({{"sh", "-c", wrapper, "sh", directory, limit, hook.run}, project.root, env},
                 {input.get(), output.get(), output.get(), lock.fd().get()}));
}

void read_ending(HookRun& run, const fs::path& directory, Duration limit) {
  run.output = mask_secrets(printable(trim(to_utf8(read_tail(directory / "output", output_kept)))));
  const std::string code = read_tail(directory / "exit", KiB);
  if (!code.ends_with('\n')) {
    run.state = HookState::interrupted;
    return;
  }
  run.exit_code = std::stoi(code);
  // `timeout` has these codes, but so may the command. A file's time is a little coarse.
  const auto elapsed = fs::last_write_time(directory / "exit") - fs::last_write_time(directory / "started");
  const bool is_late =
      (run.exit_code == 124 || run.exit_code == 137) && limit > 0s && elapsed + 50ms >= limit;
  run.state = run.exit_code == 0 ? HookState::passed : is_late ? HookState::timed_out : HookState::failed;
}

void carry_out(Site& site, const Project& project, HookRun run, const FileLock& lock) {
  const fs::path directory = directory_of(project.root, run);
  const auto found = project.settings.hooks.find(run.hook);
  const HookSettings hook =
      found == project.settings.hooks.end() ? HookSettings{.enabled = false} : found->second;
  run.state = HookState::running;
  save(site.ledger, run);
  try {
    if (!fs::exists(directory / "started")) {
      if (!is_active(hook)) throw Invalid{"the hook is no longer on"};
      execute(site, project, hook, run, lock);
    }
    read_ending(run, directory, hook.time);
  } catch (const std::exception& failure) {
    run.state = HookState::failed;
    run.output = mask_secrets(full_text(failure));
  }
  save(site.ledger, run);
  fs::remove_all(directory);
}

void start_runner(Site& site, ProjectId id) try {
  const Project project = load_project(site, get_project(site.ledger, id));
  plan_runs(site.ledger, project);
  if (!next_hook_run(site.ledger, id) || FileLock::is_held(hooks_lock(site.ledger, id))) return;
  spawn_internal(site, "hooks", project.name, {nowhere, nowhere, nowhere});
} catch (const std::exception& failure) {
  log(LogLevel::debug, "the hooks wait: " + full_text(failure));
}

}  // namespace

bool is_active(const HookSettings& hook) {
  return hook.enabled && (hook.if_exists.empty() || std::ranges::any_of(hook.if_exists, is_there));
}

void run_hooks_soon(Site& site) {
  if (!site.ledger.is_current()) return;
  for (const ProjectId id : projects_owing_hooks(site.ledger)) start_runner(site, id);
}

void run_hooks(Site& site, const ProjectRecord& record) {
  // Whoever owed a hook while the lock was held has started no process, so this looks again after letting go.
  while (has_hook_causes(site.ledger, record.id) || next_hook_run(site.ledger, record.id)) {
    const auto lock = FileLock::try_acquire(hooks_lock(site.ledger, record.id));
    if (!lock) return;
    const Project project = load_project(site, record);
    plan_runs(site.ledger, project);
    if (auto run = next_hook_run(site.ledger, record.id)) carry_out(site, project, std::move(*run), *lock);
  }
}

void retry_hook(Site& site, std::int64_t id) {
  Transaction transaction{site.ledger};
  HookRun run = get_hook_run(site.ledger, id);
  if (!run.has_ended() || run.state == HookState::passed)
    throw Conflict{fmt::format("cannot retry the hook run {}: its state is {}", id, name_of(run.state))};
  fs::remove_all(directory_of(get_project(site.ledger, run.project_id).root, run));
  run.state = HookState::waiting;
  run.exit_code.reset();
  run.output.clear();
  save_hook_run(transaction, run);
  transaction.commit();
}

}  // namespace drudge
