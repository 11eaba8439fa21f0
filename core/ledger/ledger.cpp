#include "ledger/ledger.hpp"

#include <fcntl.h>

#include "ledger/backups.hpp"
#include "ledger/migrations.hpp"
#include "util/error.hpp"

namespace drudge {
namespace {

// Only for programs that do not queue on the writers' lock, such as a backup.
constexpr Duration patience = 30s;
// "drdg"
constexpr std::int64_t application_id = 0x64726467;

std::string first_value(const sqlite::Database& database, std::string_view sql) {
  auto statement = database.prepare(sql);
  return statement.step() ? std::string{statement.text(0)} : "";
}

int version_of(const sqlite::Database& database) {
  return std::stoi(first_value(database, "PRAGMA user_version"));
}

fs::path existing_file(const fs::path& file) {
  if (fs::is_directory(file)) {
    throw Invalid{fmt::format("cannot use {} as the ledger: it is a directory", file.string()),
                  Hint{"name a file"}};
  }
  if (!fs::exists(file)) {
    make_private_directory(fs::absolute(file).parent_path());
    open_file(file, O_WRONLY | O_CREAT);
  }
  // Every process must arrive at the same lock files, however it names the ledger.
  return fs::canonical(file);
}

void check_known(const sqlite::Database& database, const fs::path& file) {
  const Strings found = split(first_value(database,
                                          "SELECT application_id || ' ' || user_version || ' ' || "
                                          "(SELECT count(*) FROM sqlite_schema) "
                                          "FROM pragma_application_id, pragma_user_version"),
                              ' ');
  if (found.at(2) != "0" && std::stoll(found[0]) != application_id) {
    throw Invalid{fmt::format("cannot use {} as the ledger: it is another program's database", file.string()),
                  Hint{"name another file with --db"}};
  }
  if (std::stoi(found[1]) > schema_version()) {
    throw Invalid{fmt::format("cannot use the ledger {}: it has version {}, and this drudge knows up to {}",
                              file.string(), found[1], schema_version()),
                  Hint{"upgrade drudge"}};
  }
}

}  // namespace

Ledger::Ledger(const fs::path& file) : file_{existing_file(file)}, database_{file_, patience} {
  database_.execute("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
  if (!is_current() || std::stoll(first_value(database_, "PRAGMA application_id")) != application_id)
    migrate();
}

bool Ledger::is_current() const { return version_of(database_) == schema_version(); }

fs::path Ledger::lock_file(std::string_view name) const {
  const fs::path directory = lock_folder(file_);
  make_private_directory(directory);
  return directory / name;
}

void Ledger::migrate() {
  check_known(database_, file_);
  fs::permissions(file_, fs::perms::owner_read | fs::perms::owner_write);
  {
    const FileLock turn = FileLock::acquire(writers_lock());
    database_.execute("PRAGMA journal_mode = WAL");
  }
  Transaction transaction{*this, Transaction::AnyVersion{}};
  check_known(database_, file_);
  const int version = version_of(database_);
  if (version > 0 && version < schema_version())
    back_up(file_, new_backup_path(file_, BackupKind::migration));
  for (const std::string_view step : migrations().subspan(version)) database_.execute(std::string{step});
  database_.execute(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, schema_version()));
  transaction.commit();
}

Transaction::Transaction(Ledger& ledger, AnyVersion) : ledger_{ledger} {
  // A second lock would wait for the first for ever.
  if (ledger.database().in_transaction()) throw std::logic_error{"transactions do not nest"};
  turn_ = FileLock::acquire(ledger.writers_lock());
  ledger.database().execute("BEGIN IMMEDIATE");
  time_ = now();
}

Transaction::Transaction(Ledger& ledger) : Transaction{ledger, AnyVersion{}} {
  if (!ledger.is_current()) {
    throw Conflict{"a newer drudge has migrated the ledger", Hint{"run the command again with that drudge"}};
  }
}

Transaction::~Transaction() {
  if (turn_) ledger_.database().roll_back();
}

void Transaction::commit() {
  ledger_.database().execute("COMMIT");
  turn_.reset();
}

Snapshot::Snapshot(const Ledger& ledger)
    : ledger_{ledger}, owns_transaction_{!ledger.database().in_transaction()} {
  if (owns_transaction_) ledger.database().execute("BEGIN");
}

Snapshot::~Snapshot() {
  if (owns_transaction_) ledger_.database().roll_back();
}

LedgerHealth inspect_ledger(const fs::path& file) {
  const sqlite::Database database{file, patience};
  check_known(database, file);
  return {version_of(database), first_value(database, "PRAGMA journal_mode"),
          first_value(database, "PRAGMA quick_check(1)")};
}

}  // namespace drudge
