// For agents that pass on the words of whichever provider they call.
#pragma once

#include "common/events.hpp"
#include "common/text.hpp"

namespace drudge::common {

// The kind of refusal that an error stands for; empty when it is none. `status` is 0 where it is not known.
inline std::string_view kind_of_words(std::string_view error, std::int64_t status) {
  std::string words = lower(error);
  std::ranges::replace(words, '_', ' ');
  if (contains(words, "usage limit")) return "usage_limit";
  if (contains_any(words, {"insufficient quota", "insufficient credit", "insufficient balance",
                           "credit balance", "plan and billing"})) {
    return "billing";
  }
  if (status != 0) return kind_of_status(status);
  if (contains_any(words, {"rate limit", "too many requests"})) return "rate_limit";
  return contains_any(words, {"overloaded", "cannot connect", "timed out", "unavailable"}) ? "outage" : "";
}

}  // namespace drudge::common
