// Copies of the ledger, each one whole file, in the folder `backups` beside it.
#pragma once

#include "ledger/ledger.hpp"
#include "util/error.hpp"

namespace drudge {

// Why a copy was made, which is part of its name. Only daily ones are ever removed.
enum class BackupKind { manual, daily, migration, replaced };

struct Backup {
  fs::path path;
  Instant made_at;
  bool is_daily = false;
};

// A free name in the folder, which this makes.
fs::path new_backup_path(const fs::path& ledger_file, BackupKind kind);
// Oldest first.
std::vector<Backup> list_backups(const fs::path& ledger_file);

// Whether it says that a ledger is damaged, and not only busy, foreign or on a full disk.
bool is_damage(const Error& error);
// Throws for a file of no bytes that was a ledger before. SQLite would take it for a new one, and drop its
// log.
void refuse_emptied(const fs::path& ledger_file);

// Copies the ledger as of one moment, while others go on writing. The copy gets its name only once it is
// checked and on disk. Throws Conflict when there is such a file already.
void back_up(const fs::path& ledger_file, const fs::path& copy);

// Makes the ledger a paused copy of the backup, and returns where what it held is kept, if there was one.
// Throws, with nothing changed, for a backup that is not sound, and while any process works on the ledger.
std::optional<fs::path> restore_backup(const fs::path& backup, const fs::path& ledger_file);

// A day after the last housekeeping, or after the ledger's first event. Nothing for an empty ledger.
std::optional<Instant> housekeeping_due_at(const Ledger& ledger);
void put_off_housekeeping(Transaction& transaction, Duration time);
// No later Task gets this number, or a lower one.
void skip_task_numbers(Transaction& transaction, std::int64_t last_used);

}  // namespace drudge
