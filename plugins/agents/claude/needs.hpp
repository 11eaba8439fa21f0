// What claude needs in a sandbox, as the user has set it up.
#pragma once

#include "common/needs.hpp"

namespace drudge::claude {

common::Needs needs(sdk::View request);

}  // namespace drudge::claude
