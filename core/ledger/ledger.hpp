// The SQLite database that is the only source of truth. The other headers of this folder read it through a
// `const Ledger&`, and change it through a Transaction.
#pragma once

#include "util/linux.hpp"
#include "util/sqlite.hpp"
#include "util/text.hpp"

namespace drudge {

class Ledger {
 public:
  // Makes the file if it is missing, and backs up and migrates an older one. Throws Invalid for a newer or a
  // foreign one.
  explicit Ledger(const fs::path& file);

  const fs::path& file() const { return file_; }
  const sqlite::Database& database() const { return database_; }
  // Whether no other program has migrated the file since it was opened.
  bool is_current() const;

  static fs::path lock_folder(const fs::path& file) { return file.string() + ".locks"; }
  // A lock file that is shared by all who use this ledger.
  fs::path lock_file(std::string_view name) const;
  // Writers queue on this, and its release tells waiters that something may have changed.
  fs::path writers_lock() const { return lock_file("writers"); }

 private:
  void migrate();

  fs::path file_;
  sqlite::Database database_;
};

// Undoes its changes unless it is committed.
class Transaction {
 public:
  explicit Transaction(Ledger& ledger);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  const Ledger& ledger() const { return ledger_; }
  // The time of everything that it records.
  Instant time() const { return time_; }
  void commit();

 private:
  friend class Ledger;
  struct AnyVersion {};
  Transaction(Ledger& ledger, AnyVersion);

  Ledger& ledger_;
  std::optional<FileLock> turn_;
  Instant time_;
};

// While one lives, all reads see the ledger as of one moment.
class Snapshot {
 public:
  explicit Snapshot(const Ledger& ledger);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

 private:
  const Ledger& ledger_;
  bool owns_transaction_;
};

struct LedgerHealth {
  int schema_version = 0;
  std::string journal_mode;
  // "ok", or the first damage found.
  std::string integrity;
};

// Looks at an existing file, and neither makes nor migrates it.
LedgerHealth inspect_ledger(const fs::path& file);

}  // namespace drudge
