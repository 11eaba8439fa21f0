#include "ledger/profiles.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {

void declare_profile(Transaction& transaction, const Profile& profile) {
  rows::save(transaction, "profiles", "id", profile);
  log_event(transaction, "profile.declared", {}, json::from(profile).get_object());
}

void remove_profile(Transaction& transaction, const std::string& id) {
  if (rows::number(transaction.ledger(), "DELETE FROM profiles WHERE id = ? RETURNING 1", id) == 0)
    throw NotFound{fmt::format("there is no profile {}", clip(id, 80)), Hint{"run: drudge profile list"}};
  log_event(transaction, "profile.removed", {}, {{"id", id}});
}

std::vector<Profile> list_profiles(const Ledger& ledger) {
  return rows::select<Profile>(ledger, "profiles ORDER BY id");
}

}  // namespace drudge
