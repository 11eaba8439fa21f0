#include "util/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "util/error.hpp"

namespace drudge::sqlite {
namespace {

constexpr std::size_t most_shelved = 64;

void check_result(sqlite3* connection, int code) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  const char* file = sqlite3_db_filename(connection, "main");
  const std::string message =
      fmt::format("cannot use the database {}: {}", file != nullptr ? file : "", sqlite3_errmsg(connection));
  switch (code) {
    case SQLITE_CONSTRAINT: throw Conflict{message};
    case SQLITE_NOTADB: throw Invalid{message, Hint{"check the path; if it is right, restore a backup"}};
    case SQLITE_CORRUPT: throw OutsideFailure{message, Hint{"restore a backup"}};
    case SQLITE_IOERR: throw OutsideFailure{message, Hint{"see whether its disk is full, then try again"}};
    case SQLITE_FULL: throw OutsideFailure{message, Hint{"free some disk space, then try again"}};
    default: throw OutsideFailure{message};
  }
}

}  // namespace

std::string version() { return sqlite3_libversion(); }

Statement::Statement(sqlite3* connection, Shelf& shelf, std::string_view sql)
    : connection_{connection}, shelf_{&shelf} {
  auto found = shelf.find(sql);
  if (found == shelf.end()) {
    if (shelf.size() >= most_shelved) shelf.clear();
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection, sql.data(), static_cast<int>(sql.size()), &prepared, nullptr));
    found = shelf.emplace(sql, Shelf::mapped_type{prepared, sqlite3_finalize});
  }
  entry_ = shelf.extract(found);
}

Statement::~Statement() {
  if (!entry_) return;
  sqlite3_reset(handle());
  sqlite3_clear_bindings(handle());
  shelf_->insert(std::move(entry_));
}

void Statement::check(int code) const { check_result(connection_, code); }

void Statement::bind_null() { check(sqlite3_bind_null(handle(), ++bound_)); }

void Statement::bind_integer(std::int64_t value) { check(sqlite3_bind_int64(handle(), ++bound_, value)); }

void Statement::bind_real(double value) { check(sqlite3_bind_double(handle(), ++bound_, value)); }

void Statement::bind_text(std::string_view value) {
  // A null pointer would bind NULL rather than empty text.
  const char* data = value.empty() ? "" : value.data();
  check(sqlite3_bind_text64(handle(), ++bound_, data, value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

bool Statement::step() {
  const int code = sqlite3_step(handle());
  check(code);
  return code == SQLITE_ROW;
}

bool Statement::is_null(int column) const { return sqlite3_column_type(handle(), column) == SQLITE_NULL; }

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle(), column); }

double Statement::real(int column) const { return sqlite3_column_double(handle(), column); }

std::string_view Statement::text(int column) const {
  const auto* data = reinterpret_cast<const char*>(sqlite3_column_text(handle(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(handle(), column))};
}

Database::Database(const fs::path& file, Duration patience) : handle_{nullptr, sqlite3_close} {
  // Counting its memory costs SQLite a lock at every allocation.
  [[maybe_unused]] static const int once = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* opened = nullptr;
  const int code =
      sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (code != SQLITE_OK) {
    throw OutsideFailure{fmt::format("cannot open the database {}: {}", file.string(), sqlite3_errstr(code))};
  }
  sqlite3_busy_timeout(opened, static_cast<int>(patience.count()));
}

void Database::execute(const std::string& sql) const {
  check_result(handle_.get(), sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::copy_into(const Database& target) const {
  sqlite3* to = target.handle_.get();
  sqlite3_backup* copying = sqlite3_backup_init(to, "main", handle_.get(), "main");
  if (copying == nullptr) return check_result(to, sqlite3_errcode(to));
  const int code = sqlite3_backup_step(copying, -1);
  sqlite3_backup_finish(copying);
  check_result(to, code);
}

bool Database::in_transaction() const { return sqlite3_get_autocommit(handle_.get()) == 0; }

void Database::roll_back() const noexcept {
  sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::keep_log_on_close() const {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

}  // namespace drudge::sqlite
