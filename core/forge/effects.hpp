// Does a thing on a forge exactly once, whoever dies when.
#pragma once

#include "forge/connection.hpp"
#include "model/forge_links.hpp"

namespace drudge {

// Each gives the Effect's result, such as a comment's id.
struct Deed {
  std::function<std::string()> send;
  // Nothing when the forge shows no trace of it.
  std::function<std::optional<std::string>()> ask;
};

// Records the Effect, and then sends it. One whose result is unknown is asked about first, and a failure to
// ask sends nothing. One that is done gives its result again.
std::string carry_out(Ledger& ledger, const std::string& key, const Deed& deed);

// A comment that carries the key in its marker. `text` must be harmless already. Returns its id.
std::string comment_once(Ledger& ledger, Connection& forge, forge::On on, int number, const std::string& key,
                         const std::string& text);

// The words of the marker of what this ledger wrote for the key.
std::string marker_for(const Ledger& ledger, const std::string& key);

}  // namespace drudge
