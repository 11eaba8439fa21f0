#include "util/time.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cmath>
#include <ctime>

#include "util/text.hpp"

namespace drudge {
namespace {

struct Unit {
  std::string_view name;
  Duration length;
};
constexpr std::array<Unit, 5> units{{{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};

// Longer limits would overflow the monotonic clock.
constexpr Duration longest_limit = 100 * 365 * 24h;

std::tm parts_of(Instant instant, std::tm* (*split_up)(const time_t*, std::tm*)) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(instant).time_since_epoch().count();
  std::tm parts{};
  split_up(&seconds, &parts);
  return parts;
}

Instant from_local(std::tm parts) {
  parts.tm_isdst = -1;
  return Instant{std::chrono::seconds{std::mktime(&parts)}};
}

std::string format_time(const std::tm& parts, const char* format) {
  std::array<char, 64> buffer{};
  return {buffer.data(), std::strftime(buffer.data(), buffer.size(), format, &parts)};
}

}  // namespace

Instant now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

Duration from_seconds(double seconds) {
  return Duration{std::llround(std::clamp(seconds, -1e12, 1e12) * 1000)};
}

std::string iso(Instant instant) {
  return fmt::format("{}.{:03}Z", format_time(parts_of(instant, gmtime_r), "%FT%T"),
                     instant.time_since_epoch().count() % 1000);
}

std::string local_time(Instant instant) { return format_time(parts_of(instant, localtime_r), "%F %R"); }

Instant start_of(Period period, Instant instant, int later) {
  const std::tm parts = parts_of(instant, localtime_r);
  const bool is_day = period == Period::day;
  return from_local({.tm_mday = is_day ? parts.tm_mday + later : 1,
                     .tm_mon = parts.tm_mon + (is_day ? 0 : later),
                     .tm_year = parts.tm_year});
}

std::optional<Instant> parse_moment(std::string_view text, Instant from) {
  if (const auto duration = parse_duration(text)) return from + *duration;
  const std::string clean = upper(trim(text));
  for (const std::string_view format :
       {"%R", "%T", "%I%p", "%I %p", "%I:%M%p", "%I:%M %p", "%F %R", "%F %T", "%FT%R", "%FT%T", "%FT%T%z"}) {
    std::tm parts = parts_of(from, localtime_r);
    parts.tm_min = parts.tm_sec = 0;
    const char* rest = strptime(clean.c_str(), std::string{format}.c_str(), &parts);
    if (rest == nullptr || *rest != '\0') continue;
    if (format.ends_with("%z")) {
      const std::chrono::seconds offset{parts.tm_gmtoff};
      return Instant{std::chrono::seconds{timegm(&parts)}} - offset;
    }
    if (!format.starts_with("%F") && from_local(parts) <= from) ++parts.tm_mday;
    return from_local(parts);
  }
  return std::nullopt;
}

std::optional<Duration> parse_duration(std::string_view text) {
  const std::string clean = lower(replace_all(text, " ", ""));
  if (clean == "0") return 0s;
  if (clean.empty()) return std::nullopt;
  Duration total{};
  for (std::string_view rest = clean; !rest.empty();) {
    double amount = 0;
    const auto [end, error] =
        std::from_chars(rest.data(), rest.data() + rest.size(), amount, std::chars_format::fixed);
    if (error != std::errc{} || !std::isfinite(amount) || amount < 0) return std::nullopt;
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    const std::string_view name = rest.substr(0, rest.find_first_of("0123456789"));
    const auto* unit = std::ranges::find(units, name, &Unit::name);
    if (unit == units.end()) return std::nullopt;
    total += from_seconds(amount * to_seconds(unit->length));
    rest.remove_prefix(name.size());
  }
  return total;
}

std::string format_duration(Duration duration) {
  std::string text;
  for (const Unit& unit : units) {
    if (duration >= unit.length) text += fmt::format("{}{}", duration / unit.length, unit.name);
    duration %= unit.length;
  }
  return text.empty() ? "0s" : text;
}

Deadline::Deadline(Duration limit) {
  if (limit != 0s) at_ = Clock::now() + std::min(limit, longest_limit);
}

int Deadline::milliseconds_left() const {
  if (at_ == Clock::time_point::max()) return -1;
  return static_cast<int>(
      std::clamp<Duration::rep>(std::chrono::ceil<Duration>(at_ - Clock::now()).count(), 0, INT_MAX));
}

}  // namespace drudge
