// What codex needs in a sandbox, as the user has set it up.
#pragma once

#include "common/needs.hpp"

namespace drudge::codex {

common::Needs needs(sdk::View request);

}  // namespace drudge::codex
