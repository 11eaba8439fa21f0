// A vendor's limits as drudge has seen them: how full they are, and which harness is refused until when.
#pragma once

#include "model/agent_event.hpp"

namespace drudge {

// While it holds, only a person's command starts an agent on the harness.
struct Latch {
  std::string harness;
  RefusalKind kind = RefusalKind::outage;
  std::string message;
  // The first refusal of this run of them, and the last.
  Instant since;
  Instant struck_at;
  Instant until;
  // Refusals in a row.
  int strikes = 0;
  // The vendor named the time; otherwise it is a back-off.
  bool reported = false;

  bool holds(Instant time) const { return time < until; }
  // Waiting alone will not end it.
  bool needs_person() const { return kind == RefusalKind::auth || kind == RefusalKind::billing; }
  std::string in_words() const;
};
BOOST_DESCRIBE_STRUCT(Latch, (), (harness, kind, message, since, struck_at, until, strikes, reported))

// The latch after the refusal of a Session that began at `started`. One that was running already when the
// latch closed is no further strike.
Latch strike(std::optional<Latch> before, const std::string& harness, const event::Refusal& refusal,
             Instant started, Instant time);

enum class GaugeLevel { ok, warning, critical };
BOOST_DESCRIBE_ENUM(GaugeLevel, ok, warning, critical)

struct Gauge : event::Gauge {
  std::string harness;
  Instant seen_at;

  GaugeLevel level() const;
  // A reading says nothing once its window has reset, or after a week.
  bool is_current(Instant time) const { return time < reset_at.value_or(seen_at + 7 * 24h); }
  std::string in_words() const;
};
BOOST_DESCRIBE_STRUCT(Gauge, (event::Gauge), (harness, seen_at))

}  // namespace drudge
