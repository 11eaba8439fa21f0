// Owners of SQLite handles. A broken constraint throws Conflict, and any other failure OutsideFailure.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "util/files.hpp"
#include "util/time.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace drudge::sqlite {

std::string version();

class Statement {
 public:
  // Prepared statements that are not in use, by their text.
  using Shelf =
      std::multimap<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>>;

  Statement(sqlite3* connection, Shelf& shelf, std::string_view sql);
  Statement(Statement&&) = default;
  ~Statement();

  // Each call binds the next parameter.
  void bind_null();
  void bind_integer(std::int64_t value);
  void bind_real(double value);
  void bind_text(std::string_view value);

  // Whether there is a row to read.
  bool step();
  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string_view text(int column) const;

 private:
  void check(int code) const;

  sqlite3_stmt* handle() const { return entry_.mapped().get(); }

  sqlite3* connection_;
  Shelf* shelf_;
  Shelf::node_type entry_;
  int bound_ = 0;
};

class Database {
 public:
  // The file must exist. `patience` is how long to wait for another connection's lock.
  Database(const fs::path& file, Duration patience);

  Statement prepare(std::string_view sql) const { return {handle_.get(), *shelf_, sql}; }
  // Any number of statements, without parameters.
  void execute(const std::string& sql) const;
  // Replaces all that `target` holds with this database as of one moment, in one transaction.
  void copy_into(const Database& target) const;
  bool in_transaction() const;
  void roll_back() const noexcept;
  // By default the last connection to close folds the write-ahead log into the file, with two more syncs.
  void keep_log_on_close() const;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::unique_ptr<Statement::Shelf> shelf_ = std::make_unique<Statement::Shelf>();
};

}  // namespace drudge::sqlite
