#include "pipeline/housekeeping.hpp"

#include "ledger/backups.hpp"
#include "ledger/events.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "util/log.hpp"
#include "util/untrusted.hpp"

namespace drudge {
namespace {

void add_aged_runs(const Ledger& ledger, const ProjectRecord& project, Instant limit, Pruned& aged) {
  std::error_code missing;
  for (const auto& folder : fs::directory_iterator{ProjectPaths{project.root}.runs({}), missing}) {
    const auto task = find_task(ledger, {folder.path().filename()});
    if (!task || task->is_open() || task->updated_at > limit || drudger_occupied_by(ledger, task->id))
      continue;
    // A candidate's hand-back goes to its Task.
    if (task->candidate_of && find_task(ledger, *task->candidate_of).value_or(*task).is_open()) continue;
    for (const Session& session : sessions_of(ledger, task->id)) {
      if (session.run_dir.parent_path() == folder.path() && fs::exists(session.run_dir))
        aged.run_dirs.push_back(session.run_dir);
    }
  }
}

}  // namespace

Pruned find_aged(const Ledger& ledger, const Settings& machine) {
  Pruned aged;
  if (machine.retention.days > 0) {
    for (const ProjectRecord& project : list_projects(ledger))
      add_aged_runs(ledger, project, now() - std::chrono::days{machine.retention.days}, aged);
  }
  std::vector<Backup> daily = list_backups(ledger.file());
  std::erase_if(daily, [](const Backup& backup) { return !backup.is_daily; });
  if (daily.empty() || machine.backup.keep_days == 0) return aged;
  daily.pop_back();
  for (const Backup& backup : daily) {
    if (backup.made_at < now() - std::chrono::days{machine.backup.keep_days})
      aged.backups.push_back(backup.path);
  }
  return aged;
}

void remove_aged(const Pruned& aged) {
  for (const fs::path& backup : aged.backups) fs::remove(backup);
  for (const fs::path& directory : aged.run_dirs) {
    try {
      remove_tree(directory);
    } catch (const fs::filesystem_error& error) {
      log(LogLevel::warn, error.what());
    }
    std::error_code holds_more;
    fs::remove(directory.parent_path(), holds_more);
  }
}

void keep_house(Site& site, const Settings& machine) {
  Ledger& ledger = site.ledger;
  const FileLock turn = FileLock::acquire(ledger.lock_file("housekeeping"));
  if (housekeeping_due_at(ledger).value_or(Instant::max()) > now()) return;
  {
    // In case it fails.
    Transaction transaction{ledger};
    put_off_housekeeping(transaction, 1h);
    transaction.commit();
  }
  // Removing comes first, since it makes room.
  const Pruned aged = find_aged(ledger, machine);
  remove_aged({.run_dirs = aged.run_dirs});
  const fs::path backup =
      machine.backup.daily ? new_backup_path(ledger.file(), BackupKind::daily) : fs::path{};
  if (!backup.empty()) back_up(ledger.file(), backup);
  remove_aged({.backups = find_aged(ledger, machine).backups});
  Transaction transaction{ledger};
  put_off_housekeeping(transaction, 24h);
  log_event(transaction, "ledger.kept", {},
            {{"backup", backup.native()}, {"run_dirs_removed", aged.run_dirs.size()}});
  transaction.commit();
}

}  // namespace drudge
