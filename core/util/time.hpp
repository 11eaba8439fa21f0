// Moments on the wall clock, and limits on the monotonic one, which does not run while the machine sleeps.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace drudge {

using Duration = std::chrono::milliseconds;
using Instant = std::chrono::sys_time<Duration>;
using namespace std::chrono_literals;

Instant now();
double to_seconds(Duration duration);
Duration from_seconds(double seconds);
// "2026-10-22T08:03:21.623Z"
std::string iso(Instant instant);
// "2026-10-22 10:03", in the machine's time zone.
std::string local_time(Instant instant);

enum class Period { day, month };
// The start of the machine's local day or month that holds the instant, or of one so many later.
Instant start_of(Period period, Instant instant, int later = 0);
// "07:30", which is the next one after `from`; "2026-10-22 07:30"; or a duration after `from`.
std::optional<Instant> parse_moment(std::string_view text, Instant from);

// "90s", "1h30m", "500ms", "0"
std::optional<Duration> parse_duration(std::string_view text);
std::string format_duration(Duration duration);

class Deadline {
 public:
  // Never passes.
  Deadline() = default;
  // A limit of zero is no limit.
  explicit Deadline(Duration limit);

  bool passed() const { return Clock::now() >= at_; }
  // For poll(): -1 when it never passes.
  int milliseconds_left() const;
  friend Deadline sooner(Deadline a, Deadline b) { return a.at_ < b.at_ ? a : b; }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point at_ = Clock::time_point::max();
};

class Stopwatch {
 public:
  Duration elapsed() const { return std::chrono::ceil<Duration>(std::chrono::steady_clock::now() - start_); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace drudge
