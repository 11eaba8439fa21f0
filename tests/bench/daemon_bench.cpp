// The daemon beside pueue, a queue for shell commands. DRUDGE_BENCH_PUEUE names the folder of its programs.
#include <fcntl.h>
#include <poll.h>

#include "bench/measure.hpp"
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// From the command's start to the time that the queued program writes to the scratch file `began`.
double until_begun(const World& world, const Strings& argv) {
  fs::remove(world.scratch() / "began");
  const std::chrono::nanoseconds start = std::chrono::system_clock::now().time_since_epoch();
  milliseconds(world, argv);
  return std::chrono::duration<double, std::milli>{
      std::chrono::nanoseconds{std::stoll(world.wait_for_file("began"))} - start}
      .count();
}

}  // namespace

TEST_CASE("a queued task starts sooner than with pueue, and the idle daemon sleeps and stays small") {
  const auto folder = variable("DRUDGE_BENCH_PUEUE");
  if (!folder) {
    WARN("SKIPPED: the comparison with pueue, since DRUDGE_BENCH_PUEUE is not set");
    return;
  }
  const std::string command = R"(date +%s%N > "$SCRATCH/began")";
  World world{"", fmt::format("agents.command.argv = ['sh', '-c', '{}']", command)};
  world.env["XDG_RUNTIME_DIR"] = world.scratch();
  world.run("Warm the Drudger");
  const pid_t daemon = start_daemon(world);
  const Fd nothing = open_file("/dev/null", O_RDWR);
  const pid_t pueued =
      spawn({{*folder + "/pueued"}, world.cwd, world.env}, {nothing.get(), nothing.get(), nothing.get()});
  const std::string pueue = *folder + "/pueue";
  wait_until([&] { return run_program({{pueue, "status"}, world.cwd, world.env}, Deadline{5s}).ok(); });

  int round = 1;
  const Trial ours = [&] {
    const double taken = until_begun(world, {World::program(), "task", "add", "Work", "--queue"});
    world.wait_for_state("REVIEW/no_changes", fmt::format("T-{}", ++round));
    return taken;
  };
  const Trial theirs = [&] {
    // pueue looks at its queue on a tick, so the rounds are spread over it.
    poll(nullptr, 0, round * 37 % 300);
    const double taken = until_begun(world, {pueue, "add", command});
    wait_until([&] { return !contains(world.sh(pueue + " status --json"), R"("Running":)"); });
    return taken;
  };
  compare("task add --queue, to the start", ours, "pueue add", theirs, 0.5);

  const std::int64_t ours_before = settled([&] { return switches_of(world, daemon); });
  const std::int64_t theirs_before = switches_of(world, pueued);
  poll(nullptr, 0, 10'000);
  const std::int64_t wake_ups = switches_of(world, daemon) - ours_before;
  fmt::print("wake-ups in 10 s of idling: {}, pueued {}\n", wake_ups,
             switches_of(world, pueued) - theirs_before);
  CHECK(wake_ups == 0);
  for (const char* kind : {"Rss", "Private_Dirty"}) {
    const std::int64_t kib = kib_of(world, daemon, kind);
    const std::int64_t their_kib = kib_of(world, pueued, kind);
    fmt::print("idle {}: {} KiB, pueued {} KiB, ratio {:.2f} (at most 2)\n", kind, kib, their_kib,
               static_cast<double>(kib) / static_cast<double>(their_kib));
    CHECK(kib <= 2 * their_kib);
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
