// The daemon and the supervisors at rest.
#include <poll.h>

#include "bench/pueue.hpp"
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("status is no slower than pueue's, and the idle daemon sleeps and stays small", "[idle]") {
  World world{"echo done"};
  const Pueue pueue{world};
  world.ok({"init"});
  const pid_t daemon = start_daemon(world);
  for (int round = 0; round < 20; ++round) {
    world.wait_for_state("REVIEW/no_changes", enqueue(world));
    milliseconds(world, {pueue.client, "add", "echo done"});
  }
  milliseconds(world, {pueue.client, "wait"});
  compare(
      "status, with 20 Tasks",
      [&] { return milliseconds(world, {World::program(), "status", "--format", "text"}); }, "pueue status",
      [&] { return milliseconds(world, {pueue.client, "status"}); }, 1);

  const std::int64_t ours_before = settled([&] { return switches_of(world, daemon); });
  const std::int64_t theirs_before = switches_of(world, pueue.daemon);
  poll(nullptr, 0, 10'000);
  const std::int64_t wake_ups = switches_of(world, daemon) - ours_before;
  fmt::print("wake-ups in 10 s of idling: {}, pueued {}\n", wake_ups,
             switches_of(world, pueue.daemon) - theirs_before);
  CHECK(wake_ups == 0);
  for (const std::string kind : {"Rss", "Private_Dirty"}) {
    report("the idle daemon's " + kind, static_cast<double>(kib_of(world, daemon, kind)), "pueued",
           static_cast<double>(kib_of(world, pueue.daemon, kind)), "KiB", 1.5);
  }
}

TEST_CASE("a session's supervision settles at 3 MiB of private dirty memory, also after a huge line") {
  const World world{R"sh(echo '{"type":"usage","input_tokens":1}'; hold huge
    printf '{"type":"text","text":"'; head -c 30000000 /dev/zero | tr '\0' x; echo '"}'
    head -c 40000000 /dev/zero | tr '\0' y; echo
    echo '{"type":"usage","input_tokens":1}'; hold never)sh"};
  world.launch();
  for (const std::string tokens : {"1", "2"}) {
    wait_until([&] { return world.show()["tokens"] == tokens; });
    // Both halves, and the harness.
    const std::vector<pid_t> processes = processes_of(world, "supervise");
    REQUIRE(processes.size() == 3);
    const std::int64_t kib = settled([&] {
      std::int64_t sum = 0;
      for (const pid_t pid : processes) sum += kib_of(world, pid, "Private_Dirty");
      return sum;
    });
    fmt::print("supervision {} huge lines: {} KiB (at most 3072)\n", tokens == "1" ? "before" : "after", kib);
    CHECK(kib <= 3072);
    world.release("huge");
  }
}
