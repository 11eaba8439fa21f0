// The short hash that a manifest, a sandbox specification and a routing plan carry.
#pragma once

#include "util/json.hpp"

namespace drudge {

// The first 16 digits of the SHA-256 of the object without `hash_key`, written as Python's
// json.dumps(sort_keys=True) writes it, so that a script can check it in one line.
std::string seal_of(json::Value object, std::string_view hash_key);

}  // namespace drudge
