// The event stream, with many clients and with one that does not read.
#include <poll.h>

#include <algorithm>

#include "bench/measure.hpp"
#include "support/api.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

const std::string runlog = "/api/task/runlog?follow=true&id=T-1";

// For each line and client: the milliseconds since the time that the line holds. Sorted.
std::vector<double> delays(std::size_t clients, std::size_t lines_printed) {
  const World world{fmt::format("echo ready; hold go; for i in $(seq {}); do date +at%s%N; sleep 0.01; done",
                                lines_printed)};
  const Api api{world};
  world.launch();
  std::vector<Wire> wires;
  std::vector<pollfd> watched;
  while (wires.size() < clients) {
    wires.push_back(api.follow(runlog));
    wires.back().events_until("ready");
    watched.push_back({wires.back().socket().get(), POLLIN, 0});
  }
  world.release("go");
  std::vector<double> found;
  while (found.size() < clients * lines_printed) {
    if (poll(watched.data(), watched.size(), 30'000) <= 0) FAIL("only " << found.size() << " lines came");
    for (std::size_t i = 0; i < clients; ++i) {
      if (watched[i].revents == 0) continue;
      for (const StreamEvent& event : wires[i].take_events()) {
        const std::size_t at = event.out.find(R"("text":"at)");
        if (at == std::string::npos) continue;
        const std::chrono::nanoseconds printed{std::stoll(event.out.substr(at + 10))};
        found.push_back(std::chrono::duration<double, std::milli>{
            std::chrono::system_clock::now().time_since_epoch() - printed}
                            .count());
      }
    }
  }
  std::ranges::sort(found);
  return found;
}

double percentile(const std::vector<double>& sorted, std::size_t percent) {
  return sorted[sorted.size() * percent / 100];
}

}  // namespace

TEST_CASE("an agent's line reaches 50 clients of the stream within 50 ms at p99") {
  const std::vector<double> alone = delays(1, 300);
  const std::vector<double> many = delays(50, 300);
  fmt::print(
      "a line to 50 clients: median {:.1f} ms, p99 {:.1f} ms (at most 50); to one: {:.1f} and {:.1f} ms\n",
      percentile(many, 50), percentile(many, 99), percentile(alone, 50), percentile(alone, 99));
  CHECK(percentile(many, 99) <= 50);
}

TEST_CASE("a stalled client of the stream costs bounded memory, wakes nobody, and loses nothing") {
  constexpr int count = 100'000;
  const World world{
      fmt::format("echo ready; hold go; seq -f '%01000.0f' {}; echo finished; hold never", count)};
  const Api api{world};
  world.launch();
  const auto read_all_lines = [](Wire& wire) {
    int lines_read = 0;
    for (auto event = wire.next_event(); !contains(event.value().out, "finished"); event = wire.next_event())
      lines_read += event->out.size() > 1000 ? 1 : 0;
    return lines_read;
  };
  Wire stalled = api.follow(runlog);
  Wire reading = api.follow(runlog);
  reading.events_until("ready");
  const std::int64_t before = kib_of(world, api.pid, "Private_Dirty");
  world.release("go");
  CHECK(read_all_lines(reading) == count);
  const std::int64_t after = settled([&] { return kib_of(world, api.pid, "Private_Dirty"); });
  fmt::print("the daemon with a client 100 MB behind: {} KiB, before {} KiB, ratio {:.2f} (at most 2)\n",
             after, before, static_cast<double>(after) / static_cast<double>(before));
  CHECK(after <= 2 * before);

  const std::int64_t switches = settled([&] { return switches_of(world, api.pid); });
  poll(nullptr, 0, 5000);
  CHECK(switches_of(world, api.pid) == switches);
  CHECK(read_all_lines(stalled) == count);
}
