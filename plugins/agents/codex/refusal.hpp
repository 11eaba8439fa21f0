// codex reports the vendor's refusals only as sentences.
#pragma once

#include "common/events.hpp"

namespace drudge::codex {

// Nothing when the error is not a refusal.
std::optional<common::Refusal> refusal_in(std::string_view message);

}  // namespace drudge::codex
