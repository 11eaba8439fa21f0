// The scheduler's pure decisions, and the clock.
#include <cstdlib>
#include <ctime>

#include "model/latch.hpp"
#include "scheduler/fairness.hpp"
#include "scheduler/pacer.hpp"
#include "support/catch.hpp"
#include "util/environment.hpp"

using namespace drudge;

namespace {

std::string chosen(const std::vector<Lane>& lanes, int free) {
  std::string tasks;
  for (const Lane& lane : share_out(lanes, free)) tasks += lane.next.text;
  return tasks;
}

// Central European time, while it lives.
class Zone {
 public:
  Zone() { set("CET-1CEST,M3.5.0,M10.5.0/3"); }
  ~Zone() { set(before_); }

 private:
  static void set(const std::optional<std::string>& zone) {
    zone ? setenv("TZ", zone->c_str(), 1) : unsetenv("TZ");
    tzset();
  }
  std::optional<std::string> before_ = variable("TZ");
};

const Instant start{1'000'000s};

}  // namespace

TEST_CASE("a free Drudger goes to the least busy project, then the more urgent, then the longest waiting") {
  CHECK(chosen({{1, 2, 0, 0, {"a"}}, {2, 1, 3, 9, {"b"}}}, 1) == "b");
  CHECK(chosen({{1, 1, 2, 0, {"a"}}, {2, 1, 1, 9, {"b"}}}, 1) == "b");
  CHECK(chosen({{1, 1, 2, 9, {"a"}}, {2, 1, 2, 3, {"b"}}}, 2) == "ba");
  CHECK(chosen({{1, 0, 2, 0, {"a"}}}, 0).empty());
  CHECK(chosen({{1, 0, 2, 0, {"a"}}}, -1).empty());
}

TEST_CASE("a project that is behind keeps its claim while it starts its tasks one at a time") {
  CHECK(chosen({{1, 0, 2, 0, {"a"}}, {2, 3, 2, 0, {"b"}}}, 3) == "a");
  CHECK(chosen({{1, 1, 2, 0, {}}, {2, 3, 2, 0, {"b"}}}, 2).empty());
  CHECK(chosen({{1, 1, 2, 0, {}}, {2, 3, 2, 0, {"b"}}}, 3) == "b");
}

TEST_CASE("an errand that achieves nothing is repeated ever later, until something happens") {
  Pacer pacer;
  CHECK(pacer.want("x", 1, 0s, start) == start);
  pacer.tried("x", start);
  pacer.tried("x", start);
  CHECK(pacer.want("x", 1, 0s, start) == start + 200ms);
  for (int i = 0; i < 50; ++i) pacer.tried("x", start);
  CHECK(pacer.want("x", 1, 0s, start) == start + 30s);
  CHECK(pacer.want("x", 2, 0s, start) == start);
}

TEST_CASE("agents that are refused together are one strike, and a later reset wins") {
  const Latch first = strike({}, "x", {RefusalKind::rate_limit}, start, start + 1s);
  CHECK(strike(first, "x", {RefusalKind::rate_limit}, start, start + 2s).until == first.until);
  const Latch told = strike(first, "x", {RefusalKind::rate_limit, "", start + 1h}, start, start + 2s);
  CHECK((told.until == start + 1h && told.strikes == 1));
  CHECK(strike(first, "x", {RefusalKind::rate_limit}, start + 2min, start + 2min).until == start + 4min);
}

TEST_CASE("a reset that is absurd, or always just ahead, is not believed") {
  CHECK(strike({}, "x", {RefusalKind::usage_limit, "", start + 1000 * 24h}, start, start).until ==
        start + 8 * 24h);
  CHECK(strike({}, "x", {RefusalKind::rate_limit, "", start - 1h}, start, start).until == start + 1min);
  std::optional<Latch> latch;
  Instant time = start;
  for (int i = 0; i < 4; ++i, time += 2s)
    latch = strike(latch, "x", {RefusalKind::rate_limit, "", time + 1s}, time, time);
  CHECK(latch->until > time + 5min);
}

TEST_CASE("days, months and times of day are the machine's own, also when its clocks change") {
  const Zone zone;
  const Instant noon = parse_moment("2026-10-25 12:00", {}).value();
  CHECK(iso(noon) == "2026-10-25T11:00:00.000Z");
  CHECK(start_of(Period::day, noon, 1) - start_of(Period::day, noon) == 25h);
  CHECK(local_time(start_of(Period::month, noon, 3)) == "2027-01-01 00:00");
  const auto [text, moment] =
      GENERATE(table<std::string, std::string>({{"7:30", "2026-10-26 07:30"},
                                                {"18:00", "2026-10-25 18:00"},
                                                {" 7am", "2026-10-26 07:00"},
                                                {"8h", "2026-10-25 20:00"},
                                                {"2026-10-26T07:30:00Z", "2026-10-26 08:30"},
                                                {"2026-10-26T07:30:00+03:00", "2026-10-26 05:30"}}));
  CHECK(local_time(parse_moment(text, noon).value()) == moment);
  CHECK(!parse_moment("25:00", noon));
}
