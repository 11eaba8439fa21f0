#include "pipeline/forge/round.hpp"

#include "ledger/changes.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/tasks.hpp"
#include "util/json_codec.hpp"

namespace drudge {

void Case::record(Ledger& ledger, std::string_view event, json::Object details,
                  const std::function<void(Transaction&)>& also) {
  Transaction transaction{ledger};
  for (const Offer& offer : offers) {
    if (!offer.link.branch.empty()) save_pull(transaction, offer.link);
  }
  save_changes(transaction, task.id, changes);
  save_task(transaction, task, event, std::move(details));
  if (also) also(transaction);
  transaction.commit();
}

void Case::save_links(Ledger& ledger) const {
  Strings stored;
  for (const PullLink& link : pulls_of(ledger, task.id)) stored.push_back(json::encode(link));
  for (const Offer& offer : offers) {
    if (offer.link.branch.empty() || contains(stored, json::encode(offer.link))) continue;
    Transaction transaction{ledger};
    save_pull(transaction, offer.link);
    transaction.commit();
  }
}

bool Case::move(Ledger& ledger, Phase phase, const std::string& reason, std::string_view event) {
  if (task.phase == phase && task.reason == reason) return false;
  const auto place = task.phase == phase ? task.line_place : std::nullopt;
  task.move_to(phase, reason);
  if (place) task.line_place = place;
  record(ledger, event);
  return true;
}

}  // namespace drudge
