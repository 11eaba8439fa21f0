#include "ledger/adrs.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {
namespace {

void log_adr(Transaction& transaction, std::string_view what, const Adr& adr) {
  log_event(transaction, fmt::format("adr.{}", what), adr.task_id, {{"adr", json::from(adr)}});
}

}  // namespace

std::vector<Adr> list_adrs(const Ledger& ledger, const AdrFilter& filter) {
  rows::Where where;
  where.add_if("project_id = ?", filter.project);
  where.add_if("task_id = ?", filter.task);
  where.add_if("state = ?", filter.state);
  return rows::read_rows<Adr>(
      where.prepare(ledger,
                    fmt::format("SELECT {} FROM adrs CROSS JOIN tasks ON tasks.id = task_id",
                                rows::each_column<Adr>("adrs.[@]")),
                    "AND (status != 'CANCELLED' OR state != 'pending_review') ORDER BY adrs.id"));
}

Adr get_adr(const Ledger& ledger, std::int64_t id) {
  if (auto adr = rows::select_one<Adr>(ledger, "adrs WHERE id = ?", id)) return std::move(*adr);
  throw NotFound{fmt::format("there is no ADR {}", id),
                 Hint{"one that has changed has a new number; run: drudge adr list --all"}};
}

std::string adr_text(const Ledger& ledger, std::int64_t id) {
  return rows::column<std::string>(ledger, "SELECT text FROM adrs WHERE id = ?", id).at(0);
}

void add_adr(Transaction& transaction, Adr adr, std::string_view text) {
  adr.id = next_number(transaction, "adr");
  adr.created = transaction.time();
  rows::insert(transaction, "adrs", adr);
  rows::execute(transaction, "UPDATE adrs SET text = ? WHERE id = ?", text, adr.id);
  log_adr(transaction, "found", adr);
}

void save_adr(Transaction& transaction, const Adr& adr) {
  rows::save(transaction, "adrs", "id", adr);
  log_adr(transaction, adr.sent_back ? "sent_back" : name_of(adr.state), adr);
}

void withdraw_adr(Transaction& transaction, const Adr& adr) {
  rows::execute(transaction, "DELETE FROM adrs WHERE id = ?", adr.id);
  log_adr(transaction, "withdrawn", adr);
}

}  // namespace drudge
