// The compute profiles that an operator has declared, for all projects.
#pragma once

#include "ledger/ledger.hpp"
#include "model/target.hpp"

namespace drudge {

// Replaces one that has the same id.
void declare_profile(Transaction& transaction, const Profile& profile);
// Throws NotFound.
void remove_profile(Transaction& transaction, const std::string& id);
// By id.
std::vector<Profile> list_profiles(const Ledger& ledger);

}  // namespace drudge
