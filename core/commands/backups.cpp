// backup, restore and prune
#include "ledger/backups.hpp"

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "ledger/events.hpp"
#include "ledger/listing.hpp"
#include "ledger/projects.hpp"
#include "pipeline/housekeeping.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

struct BackUp {
  std::optional<fs::path> path;
  bool list = false;
};
BOOST_DESCRIBE_STRUCT(BackUp, (), (path, list))

struct BackupView {
  fs::path path;
  Instant made_at;
  std::uintmax_t bytes = 0;
};
BOOST_DESCRIBE_STRUCT(BackupView, (), (path, made_at, bytes))

struct BackupList {
  std::vector<BackupView> backups;
};
BOOST_DESCRIBE_STRUCT(BackupList, (), (backups))

void render_backup(Page& page, const BackupView& result) {
  page.line({"Backed the ledger up to", {result.path.string(), Tone::strong}});
}

void render_list(Page& page, const BackupList& result) {
  if (result.backups.empty()) return page.line("There is no backup. Make one with: drudge backup");
  std::vector<Row> rows;
  rows.reserve(result.backups.size());
  for (const BackupView& backup : result.backups)
    rows.push_back(
        {local_time(backup.made_at), backup.path.string(), fmt::format("{} KiB", backup.bytes / KiB)});
  page.table({"MADE", "PATH", "SIZE"}, rows);
}

fs::path ledger_place(Context& context) { return fs::weakly_canonical(fs::absolute(context.ledger_file())); }

Reply backup(Context& context, const BackUp& given) {
  const fs::path ledger = ledger_place(context);
  if (given.list) {
    if (given.path) throw Invalid{"--list takes no path"};
    BackupList result;
    for (const Backup& found : list_backups(ledger))
      result.backups.push_back({found.path, found.made_at, fs::file_size(found.path)});
    return reply_with(std::move(result), render_list);
  }
  if (!fs::exists(ledger))
    throw NotFound{fmt::format("there is no ledger at {}", ledger.string()), Hint{"run: drudge init"}};
  fs::path path = given.path ? below(context.caller().directory, expand_home(*given.path)) : fs::path{};
  if (path.empty() || fs::is_directory(path)) {
    const fs::path usual = new_backup_path(ledger, BackupKind::manual);
    path = path.empty() ? usual : path / usual.filename();
  }
  if (!fs::is_directory(path.parent_path()))
    throw NotFound{fmt::format("cannot back up to {}: there is no such folder", path.parent_path().string())};
  back_up(ledger, path);
  return reply_with(BackupView{path, now(), fs::file_size(path)}, render_backup);
}

struct Restore {
  fs::path path;
};
BOOST_DESCRIBE_STRUCT(Restore, (), (path))

struct Restored {
  fs::path path;
  fs::path ledger;
  std::optional<fs::path> replaced;
  std::map<std::string, std::int64_t> tasks_by_status;
  bool paused = true;
};
BOOST_DESCRIBE_STRUCT(Restored, (), (path, ledger, replaced, tasks_by_status, paused))

// Tasks that ran after the backup was made have left branches and run directories under their ids.
std::int64_t last_task_run(const Ledger& ledger) {
  const Pattern numbered{R"(^T-(\d{1,15})$)"};
  std::int64_t last = 0;
  for (const ProjectRecord& project : list_projects(ledger)) {
    std::error_code missing;
    for (const auto& folder : fs::directory_iterator{ProjectPaths{project.root}.runs({}), missing}) {
      if (const auto found = numbered.search(folder.path().filename().native()))
        last = std::max<std::int64_t>(last, std::stoll((*found)[1]));
    }
  }
  return last;
}

Restored restore(Context& context, const Restore& given) {
  Restored result{below(context.caller().directory, expand_home(given.path)), ledger_place(context)};
  result.replaced = restore_backup(result.path, result.ledger);
  Ledger ledger{result.ledger};
  Transaction transaction{ledger};
  skip_task_numbers(transaction, last_task_run(ledger));
  log_event(transaction, "ledger.restored", {},
            {{"backup", result.path.native()}, {"actor", context.caller().name}});
  transaction.commit();
  result.tasks_by_status = count_tasks(ledger, {});
  return result;
}

void render_restored(Page& page, const Restored& result) {
  page.line({"Restored", {result.path.string(), Tone::strong}});
  if (result.replaced) page.line("The ledger that it replaced is kept as " + result.replaced->string());
  page.line("drudge is paused, since tasks that the backup has as open may have been done since.");
  page.line(Cell{"Look at them with: drudge status; then run: drudge unpause", Tone::faint});
}

struct Prune {
  bool dry_run = false;
};
BOOST_DESCRIBE_STRUCT(Prune, (), (dry_run))

struct PruneReport : Pruned {
  bool dry_run = false;
};
BOOST_DESCRIBE_STRUCT(PruneReport, (Pruned), (dry_run))

PruneReport prune(Context& context, const Prune& given) {
  PruneReport result{find_aged(context.ledger(), context.machine_settings()), given.dry_run};
  if (!given.dry_run) remove_aged(result);
  return result;
}

void render_pruned(Page& page, const PruneReport& result) {
  page.line(fmt::format("{} the files of {}, and {}.", result.dry_run ? "Would remove" : "Removed",
                        count_of(std::ssize(result.run_dirs), "session"),
                        count_of(std::ssize(result.backups), "daily backup")));
}

}  // namespace

void add_backups(Commands& commands) {
  commands.push_back(
      define({.name = "backup",
              .help = "Copy the ledger, also while it is in use",
              .parameters = {{"path", "A new file, or a folder; by default backups/ beside the ledger",
                              Form::optional_argument},
                             {"list", "List the backups in that default folder instead"}},
              .local_only = true,
              .survives_bad_settings = true},
             backup));
  commands.push_back(define({.name = "restore",
                             .help = "Replace the ledger with a backup, keep the old one, and pause",
                             .effects = Effects::writes,
                             .parameters = {{"path", "The backup", Form::argument}},
                             .local_only = true,
                             .survives_bad_settings = true,
                             .destructive = true},
                            restore, render_restored));
  commands.push_back(define({.name = "prune",
                             .help = "Remove old logs and daily backups now, as the scheduler does each day",
                             .effects = Effects::writes,
                             .parameters = {{"dry_run", "Only say what would go"}},
                             .local_only = true,
                             .destructive = true},
                            prune, render_pruned));
}

}  // namespace drudge
