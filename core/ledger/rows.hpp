// Described structs to and from rows, a column for each member. Only this folder includes it.
#pragma once

#include "ledger/ledger.hpp"
#include "util/json_codec.hpp"

namespace drudge::rows {

template <class T>
void bind(sqlite::Statement& statement, const T& value) {
  if constexpr (std::is_integral_v<T>) {
    statement.bind_integer(static_cast<std::int64_t>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    statement.bind_real(value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    statement.bind_text(value);
  } else if constexpr (std::is_same_v<T, fs::path>) {
    statement.bind_text(value.native());
  } else if constexpr (std::is_enum_v<T>) {
    statement.bind_text(name_of(value));
  } else if constexpr (std::is_same_v<T, Duration>) {
    statement.bind_integer(value.count());
  } else if constexpr (std::is_same_v<T, Instant>) {
    statement.bind_integer(value.time_since_epoch().count());
  } else if constexpr (is_a<T, Name> || std::is_same_v<T, RawJson>) {
    statement.bind_text(value.text);
  } else if constexpr (Quantity<T>) {
    statement.bind_integer(value.count);
  } else if constexpr (is_a<T, std::optional>) {
    value ? rows::bind(statement, *value) : statement.bind_null();
  } else {
    statement.bind_text(json::encode(value));
  }
}

template <class T>
void read(const sqlite::Statement& statement, int column, T& target) {
  if (statement.is_null(column)) return;
  if constexpr (std::is_integral_v<T>) {
    target = static_cast<T>(statement.integer(column));
  } else if constexpr (std::is_floating_point_v<T>) {
    target = statement.real(column);
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, fs::path>) {
    target = statement.text(column);
  } else if constexpr (std::is_enum_v<T>) {
    const auto parsed = parse_enum<T>(statement.text(column));
    if (!parsed) throw Invalid{fmt::format("the ledger holds the unknown value {}", statement.text(column))};
    target = *parsed;
  } else if constexpr (std::is_same_v<T, Duration> || std::is_same_v<T, Instant>) {
    target = T{Duration{statement.integer(column)}};
  } else if constexpr (is_a<T, Name> || std::is_same_v<T, RawJson>) {
    target.text = statement.text(column);
  } else if constexpr (Quantity<T>) {
    target.count = statement.integer(column);
  } else if constexpr (is_a<T, std::optional>) {
    rows::read(statement, column, target.emplace());
  } else {
    target = json::decode<T>(statement.text(column), "a value in the ledger");
  }
}

// Each member's name put into `pattern`, joined by commas.
template <class Row>
std::string each_column(std::string_view pattern) {
  Strings parts;
  for_each_member<Row>(
      [&](std::string_view name, auto) { parts.push_back(replace_all(pattern, "@", name)); });
  return join(parts, ", ");
}

template <class... Values>
sqlite::Statement prepare(const Ledger& ledger, std::string_view sql, const Values&... values) {
  sqlite::Statement statement = ledger.database().prepare(sql);
  (rows::bind(statement, values), ...);
  return statement;
}

template <class... Values>
void execute(Transaction& transaction, std::string_view sql, const Values&... values) {
  prepare(transaction.ledger(), sql, values...).step();
}

// Reads the columns by position, in the order of the members.
template <class Row>
std::vector<Row> read_rows(sqlite::Statement statement) {
  std::vector<Row> found;
  while (statement.step()) {
    Row& row = found.emplace_back();
    int column = 0;
    for_each_member<Row>(
        [&](std::string_view, auto member) { rows::read(statement, column++, row.*member); });
  }
  return found;
}

// `source` is what follows FROM.
template <class Row, class... Values>
std::vector<Row> select(const Ledger& ledger, std::string_view source, const Values&... values) {
  return read_rows<Row>(
      prepare(ledger, fmt::format("SELECT {} FROM {}", each_column<Row>("[@]"), source), values...));
}

template <class Row, class... Values>
std::optional<Row> select_one(const Ledger& ledger, std::string_view source, const Values&... values) {
  std::vector<Row> found = select<Row>(ledger, source, values...);
  return found.empty() ? std::nullopt : std::optional{std::move(found.front())};
}

// The first column of each row.
template <class T, class... Values>
std::vector<T> column(const Ledger& ledger, std::string_view sql, const Values&... values) {
  std::vector<T> found;
  for (auto statement = prepare(ledger, sql, values...); statement.step();)
    rows::read(statement, 0, found.emplace_back());
  return found;
}

// 0 when there is no row.
template <class... Values>
std::int64_t number(const Ledger& ledger, std::string_view sql, const Values&... values) {
  auto statement = prepare(ledger, sql, values...);
  return statement.step() ? statement.integer(0) : 0;
}

// `clause` follows the values, as an ON CONFLICT does.
template <class Row>
void insert(Transaction& transaction, std::string_view table, const Row& row, std::string_view clause = "") {
  auto statement = transaction.ledger().database().prepare(fmt::format(
      "INSERT INTO {} ({}) VALUES ({}) {}", table, each_column<Row>("[@]"), each_column<Row>("?"), clause));
  for_each_member<Row>([&](std::string_view, auto member) { rows::bind(statement, row.*member); });
  statement.step();
}

// Inserts the row, or updates the one that has the same `key`.
template <class Row>
void save(Transaction& transaction, std::string_view table, std::string_view key, const Row& row) {
  insert(transaction, table, row,
         fmt::format("ON CONFLICT ({}) DO UPDATE SET {}", key, each_column<Row>("[@] = excluded.[@]")));
}

// Conditions that are joined by AND, with their values.
class Where {
 public:
  template <class Value>
  void add(std::string_view condition, Value value) {
    conditions_.emplace_back(condition);
    binders_.emplace_back(
        [value = std::move(value)](sqlite::Statement& statement) { rows::bind(statement, value); });
  }
  template <class Value>
  void add_if(std::string_view condition, const std::optional<Value>& value) {
    if (value) add(condition, *value);
  }

  sqlite::Statement prepare(const Ledger& ledger, std::string_view before, std::string_view after) const {
    auto statement =
        ledger.database().prepare(fmt::format("{} WHERE {} {}", before, join(conditions_, " AND "), after));
    for (const auto& binder : binders_) binder(statement);
    return statement;
  }

 private:
  Strings conditions_{"1"};
  std::vector<std::function<void(sqlite::Statement&)>> binders_;
};

}  // namespace drudge::rows
