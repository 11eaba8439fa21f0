// The values that completion offers for a parameter.
#pragma once

#include <map>

#include "commands/command.hpp"

namespace drudge {

// Each value, and what it means.
using Offers = std::map<std::string, std::string>;

// These leave the choice to the shell.
inline Offers any_file() { return {{":files", ""}}; }
inline Offers any_folder() { return {{":folders", ""}}; }

Offers project_names(Context& context);
// `typed` narrows a search of the ledger. Not all that comes back starts with it.
Offers values_of_parameter(Context& context, const Parameter& parameter, const std::string& typed);

}  // namespace drudge
