#include "model/latch.hpp"

#include <algorithm>

namespace drudge {
namespace {

// Weekly limits are the longest that vendors have.
constexpr Duration longest_wait = 8 * 24h;
// A vendor whose times have been wrong this often is not believed to be sooner than the back-off.
constexpr int believed_strikes = 3;

Duration back_off(RefusalKind kind, int strikes) {
  const auto doubling = [&](Duration first, Duration most) {
    return std::min(first * (1 << std::min(strikes - 1, 10)), most);
  };
  switch (kind) {
    case RefusalKind::usage_limit: return doubling(30min, 4h);
    case RefusalKind::rate_limit: return doubling(1min, 30min);
    case RefusalKind::outage: return doubling(2min, 30min);
    default: return doubling(15min, 1h);
  }
}

}  // namespace

std::string Latch::in_words() const {
  return fmt::format("{} is refused ({}) {} {}{}", harness, name_of(kind),
                     reported ? "until" : "and is tried again at", local_time(until),
                     message.empty() ? "" : ": " + first_line(message));
}

Latch strike(std::optional<Latch> before, const std::string& harness, const event::Refusal& refusal,
             Instant started, Instant time) {
  const bool is_echo = before && started <= before->struck_at;
  if (is_echo && refusal.reset_at.value_or(Instant{}) <= before->until) return std::move(*before);
  Latch latch{harness,
              refusal.kind,
              clip(refusal.message, 500),
              time,
              time,
              time,
              1,
              refusal.reset_at.value_or(Instant{}) > started};
  if (before && before->kind == refusal.kind) {
    latch.since = before->since;
    latch.strikes = before->strikes + (is_echo ? 0 : 1);
  }
  if (latch.reported) latch.until = std::clamp(*refusal.reset_at, time, time + longest_wait);
  if (const Instant backed_off = time + back_off(latch.kind, latch.strikes);
      (!latch.reported || latch.strikes > believed_strikes) && backed_off > latch.until) {
    latch.until = backed_off;
    latch.reported = false;
  }
  return latch;
}

GaugeLevel Gauge::level() const {
  return used >= 0.9 ? GaugeLevel::critical : used >= 0.75 ? GaugeLevel::warning : GaugeLevel::ok;
}

std::string Gauge::in_words() const {
  return fmt::format("{} has used {:.0f}% of its {} limit{}", harness, used * 100, window,
                     reset_at ? ", which resets at " + local_time(*reset_at) : "");
}

}  // namespace drudge
