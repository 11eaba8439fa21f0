// Shell completion. The scripts know no command: for each Tab they run `drudge --complete WORD...`.
#pragma once

#include "commands/command.hpp"

namespace drudge {

// What may stand in place of the last word, which may be empty. Each line is a value, a tab and what it
// means; or the one line is `:files` or `:folders`. It makes no ledger, and what cannot be read offers
// nothing.
std::string completions(const Strings& words);

// completion
void add_completion(Commands& commands);

}  // namespace drudge
