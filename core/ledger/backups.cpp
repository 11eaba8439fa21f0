#include "ledger/backups.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {

BOOST_DESCRIBE_ENUM(BackupKind, manual, daily, migration, replaced)

namespace {

constexpr Duration patience = 30s;
constexpr std::array side_files{"-wal", "-shm", "-journal"};

fs::path folder_of(const fs::path& ledger_file) { return ledger_file.parent_path() / "backups"; }

void sync_to_disk(const fs::path& path) {
  if (fsync(open_file(path, O_RDONLY).get()) != 0) throw_system_error("write " + path.string());
}

void remove_side_files(const fs::path& file) {
  for (const char* ending : side_files) fs::remove(file.string() + ending);
}

// Those of backups that were killed.
void remove_abandoned_drafts(const fs::path& folder) {
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator{folder, gone}) {
    if (contains(entry.path().extension().native(), ".partial") &&
        entry.last_write_time(gone) < fs::file_time_type::clock::now() - 24h)
      fs::remove(entry, gone);
  }
}

// The first damage that SQLite's full check finds, which also holds each index against its table.
std::optional<std::string> damage_in(const sqlite::Database& database) {
  auto check = database.prepare("PRAGMA integrity_check(1)");
  if (!check.step() || check.text(0) == "ok") return std::nullopt;
  return replace_all(check.text(0), "\n", " ");
}

bool has_bytes(const fs::path& file) {
  std::error_code missing;
  return fs::file_size(file, missing) > 0 && !missing;
}

// A checked copy of a database, beside the place that it is meant for. It is removed unless it is moved
// there.
class Draft {
 public:
  explicit Draft(const fs::path& place) : path_{fmt::format("{}.{}.partial", place.string(), getpid())} {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code gone;
    for (const char* ending : side_files) fs::remove(path_.string() + ending, gone);
    fs::remove(path_, gone);
  }

  const fs::path& path() const { return path_; }

  void fill_from(const fs::path& source) const {
    open_file(path_, O_WRONLY | O_CREAT | O_TRUNC);
    const sqlite::Database copy{path_, patience};
    sqlite::Database{source, patience}.copy_into(copy);
    copy.execute("PRAGMA journal_mode = DELETE");
    if (const auto damage = damage_in(copy)) {
      throw Invalid{fmt::format("{} is damaged: {}", source.string(), *damage),
                    Hint{"restore an earlier backup; to see them, run: drudge backup --list"}};
    }
  }

  void move_to(const fs::path& place) const {
    sync_to_disk(path_);
    fs::rename(path_, place);
    sync_to_disk(place.parent_path());
  }

 private:
  fs::path path_;
};

// While these are held no scheduler starts and nothing is written.
std::vector<FileLock> keep_others_out(const fs::path& ledger_file) {
  const fs::path folder = Ledger::lock_folder(ledger_file);
  make_private_directory(folder);
  std::vector<FileLock> held;
  if (auto seat = FileLock::try_acquire(folder / "daemon")) held.push_back(std::move(*seat));
  if (held.empty())
    throw Conflict{"cannot restore: the scheduler is running", Hint{"run: drudge daemon stop"}};
  held.push_back(FileLock::acquire(folder / "writers"));
  for (const auto& entry : fs::directory_iterator{folder}) {
    const std::string name = entry.path().filename();
    if (name == "daemon" || name == "writers" || !entry.is_regular_file() || !FileLock::is_held(entry))
      continue;
    throw Conflict{fmt::format("cannot restore: drudge is at work ({})", name),
                   Hint{"wait for it to end, or run: drudge stop --all"}};
  }
  return held;
}

bool is_sound(const fs::path& ledger_file) try {
  refuse_emptied(ledger_file);
  return inspect_ledger(ledger_file).schema_version > 0 && !damage_in({ledger_file, patience});
} catch (const Error& error) {
  // Another program's database, or a newer drudge's ledger, is not damaged.
  if (!is_damage(error)) throw;
  return false;
}

void refuse_while_leased(const fs::path& ledger_file) {
  const sqlite::Database database{ledger_file, patience};
  auto leased =
      database.prepare("SELECT task_id FROM sessions WHERE outcome = 'working' AND lease_until > ?");
  leased.bind_integer(now().time_since_epoch().count());
  if (!leased.step()) return;
  throw Conflict{fmt::format("cannot restore: an outside worker holds a lease on {}", leased.text(0)),
                 Hint{"wait for it to end, or abort that task"}};
}

}  // namespace

fs::path new_backup_path(const fs::path& ledger_file, BackupKind kind) {
  make_private_directory(folder_of(ledger_file));
  const std::string time = replace_all(replace_all(iso(now()), ":", ""), "-", "");
  return folder_of(ledger_file) /
         fmt::format("{}-{}-{}.sqlite", ledger_file.stem().string(), time, name_of(kind));
}

std::vector<Backup> list_backups(const fs::path& ledger_file) {
  // What follows the ledger's own name, such as "-20261022T080321.623Z-".
  constexpr std::size_t stamp = 22;
  const std::string stem = ledger_file.stem();
  std::vector<Backup> found;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator{folder_of(ledger_file), missing}) {
    const std::string name = entry.path().stem();
    if (entry.path().extension() != ".sqlite" || !name.starts_with(stem + "-") ||
        name.size() <= stem.size() + stamp)
      continue;
    if (const auto kind = parse_enum<BackupKind>(name.substr(stem.size() + stamp))) {
      found.push_back({entry.path(),
                       std::chrono::floor<Duration>(std::chrono::file_clock::to_sys(entry.last_write_time())),
                       kind == BackupKind::daily});
    }
  }
  std::ranges::sort(found, {}, &Backup::made_at);
  return found;
}

bool is_damage(const Error& error) { return contains(error.hint(), "restore"); }

void refuse_emptied(const fs::path& ledger_file) {
  // The log is looked at first, since a new ledger has bytes before its log has.
  const bool has_log = has_bytes(ledger_file.string() + "-wal");
  if (!fs::is_regular_file(ledger_file) || has_bytes(ledger_file)) return;
  if (!has_log && list_backups(ledger_file).empty()) return;
  throw OutsideFailure{fmt::format("the ledger {} has been emptied", ledger_file.string()),
                       Hint{"restore a backup, or remove the file to start anew"}};
}

void back_up(const fs::path& ledger_file, const fs::path& copy) {
  if (fs::exists(fs::symlink_status(copy)))
    throw Conflict{fmt::format("cannot back up to {}: it exists", copy.string()), Hint{"name a new file"}};
  refuse_emptied(ledger_file);
  remove_abandoned_drafts(folder_of(ledger_file));
  const Draft draft{copy};
  draft.fill_from(ledger_file);
  draft.move_to(copy);
}

std::optional<fs::path> restore_backup(const fs::path& backup, const fs::path& ledger_file) {
  if (!fs::is_regular_file(backup))
    throw NotFound{fmt::format("there is no file {}", backup.string()), Hint{"run: drudge backup --list"}};
  const bool exists = fs::exists(ledger_file);
  if (exists && fs::equivalent(backup, ledger_file))
    throw Invalid{fmt::format("{} is the ledger itself", backup.string()), Hint{"run: drudge backup --list"}};
  if (inspect_ledger(backup).schema_version == 0)
    throw Invalid{fmt::format("{} holds no ledger", backup.string()), Hint{"run: drudge backup --list"}};
  const std::vector<FileLock> held = keep_others_out(ledger_file);
  const Draft draft{ledger_file};
  draft.fill_from(backup);
  // What the backup has as queued may have been done since, so the ledger is never there without the pause.
  sqlite::Database{draft.path(), patience}.execute(
      fmt::format("REPLACE INTO counters VALUES ('paused', {})", static_cast<int>(Hold::pause)));
  std::optional<fs::path> kept;
  if (exists) kept = new_backup_path(ledger_file, BackupKind::replaced);
  if (exists && is_sound(ledger_file)) {
    refuse_while_leased(ledger_file);
    back_up(ledger_file, *kept);
    // In place, so that a reader which has the ledger open, such as `drudge mcp`, follows.
    sqlite::Database{draft.path(), patience}.copy_into({ledger_file, patience});
    return kept;
  }
  if (exists) {
    // SQLite cannot copy it, but may still recover rows from its bytes.
    *kept += ".damaged";
    for (const std::string ending : {"", "-wal"}) {
      if (!fs::exists(ledger_file.string() + ending)) continue;
      fs::copy_file(ledger_file.string() + ending, kept->string() + ending);
      sync_to_disk(kept->string() + ending);
    }
  }
  sqlite::Database{draft.path(), patience}.execute("PRAGMA journal_mode = WAL");
  remove_side_files(ledger_file);
  draft.move_to(ledger_file);
  return kept;
}

std::optional<Instant> housekeeping_due_at(const Ledger& ledger) {
  return rows::column<std::optional<Instant>>(
             ledger,
             "SELECT ifnull((SELECT value FROM counters WHERE name = 'housekeeping'), "
             "(SELECT created + 86400000 FROM events ORDER BY seq LIMIT 1))")
      .at(0);
}

void put_off_housekeeping(Transaction& transaction, Duration time) {
  rows::execute(transaction, "REPLACE INTO counters VALUES ('housekeeping', ?)", transaction.time() + time);
}

void skip_task_numbers(Transaction& transaction, std::int64_t last_used) {
  rows::execute(
      transaction,
      "INSERT INTO counters VALUES ('task', ?) ON CONFLICT DO UPDATE SET value = max(value, excluded.value)",
      last_used);
}

}  // namespace drudge
