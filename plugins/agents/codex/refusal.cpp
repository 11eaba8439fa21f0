#include "agents/codex/refusal.hpp"

#include <ctime>

#include "common/text.hpp"

namespace drudge::codex {
using namespace common;
namespace {

std::string_view kind_of(std::string_view message) {
  if (contains(message, "hit your usage limit")) return "usage_limit";
  if (contains_any(message, {"Quota exceeded", "out of credits", "spend cap"})) return "billing";
  for (const std::string_view marker : {"unexpected status ", "last status: "}) {
    const std::string status{after(message, marker).substr(0, 3)};
    if (!status.empty()) return kind_of_status(std::strtol(status.c_str(), nullptr, 10));
  }
  if (contains_any(message, {"Missing environment variable", "could not be refreshed", "sign in again"})) {
    return "auth";
  }
  if (contains(message, "rate limit exceeded")) return "rate_limit";
  const bool is_outage = contains_any(message, {"at capacity", "high demand", "Connection failed",
                                                "stream disconnected", "request timed out"});
  return is_outage ? "outage" : "";
}

// "try again at 8:00 PM" is today, and "try again at Dec 28th, 2026 8:00 PM" another day, both in local time.
std::int64_t reset_time(std::string_view message) {
  const std::string text{after(message, "ry again at ")};
  const std::time_t now = std::time(nullptr);
  for (const char* format : {"%I:%M %p", "%b %dst, %Y %I:%M %p", "%b %dnd, %Y %I:%M %p",
                             "%b %drd, %Y %I:%M %p", "%b %dth, %Y %I:%M %p"}) {
    std::tm time{};
    localtime_r(&now, &time);
    if (strptime(text.c_str(), format, &time) == nullptr) continue;
    // The seconds are left out, so the limit may last to the end of that minute.
    time.tm_sec = 60;
    time.tm_isdst = -1;
    return std::mktime(&time);
  }
  return 0;
}

}  // namespace

std::optional<Refusal> refusal_in(std::string_view message) {
  const std::string_view kind = kind_of(message);
  if (kind.empty()) return std::nullopt;
  return Refusal{std::string{kind}, std::string{message}, reset_time(message)};
}

}  // namespace drudge::codex
