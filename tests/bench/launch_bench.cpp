// From the command that submits work to the start of its agent, beside bare git, pueue and sandcastle.
#include <poll.h>

#include "bench/measure.hpp"
#include "bench/pueue.hpp"
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

const std::string notes_the_time = R"(date +%s%N > "$SCRATCH/began")";

// From the command's start to the time that `notes_the_time` wrote.
double until_begun(const World& world, const Strings& argv) {
  fs::remove(world.scratch() / "began");
  const std::chrono::nanoseconds start = std::chrono::system_clock::now().time_since_epoch();
  milliseconds(world, argv);
  const std::chrono::nanoseconds began{std::stoll(world.wait_for_file("began"))};
  return std::chrono::duration<double, std::milli>{began - start}.count();
}

// Its Drudger has run a Task, and ../bare is a worktree for the bare commands.
class Warm : public World {
 public:
  explicit Warm(int files)
      : World{"", fmt::format("agents.command.argv = ['sh', '-c', '{}']", notes_the_time)} {
    for (int number = 2; number < files; ++number) {
      const fs::path folder = repository() / std::to_string(number / 100);
      fs::create_directories(folder);
      write_file(folder / std::to_string(number), std::to_string(number));
    }
    sh("git config gc.auto 0; git add .; git commit -qm Files; git worktree add -q --detach ../bare");
    run("Warm the Drudger");
  }

  // As a merge does.
  void move_base() const { sh("date +%N > 0/2; git commit -qm Later 0/2"); }

  double submit() const {
    const double taken = until_begun(*this, {program(), "run", "Work"});
    wait_until([&] { return processes_of(*this, "internal").empty(); });
    return taken;
  }

  // Find the base, see that the workspace is clean, make the branch, and start the agent.
  double bare_git() const {
    const double taken =
        milliseconds(*this, {"git", "rev-parse", "main"}) +
        milliseconds(*this, {"git", "-C", "../bare", "status", "--porcelain"}) +
        milliseconds(*this, {"git", "-C", "../bare", "switch", "-q", "--create", "work", "main"}) +
        until_begun(*this, {"sh", "-c", notes_the_time});
    sh("git -C ../bare checkout -q --force --detach main; git branch -qD work");
    return taken;
  }
};

}  // namespace

TEST_CASE("an agent starts within twice the bare git commands, and 1.1 times on 50,000 files", "[launch]") {
  const auto [files, most] = GENERATE(table<int, double>({{100, 2}, {50'000, 1.1}}));
  const Warm world{files};
  for (const bool moves : {false, true}) {
    const Trial ours = [&] {
      if (moves) world.move_base();
      return world.submit();
    };
    compare(
        fmt::format("run, {} files, base {}", files, moves ? "moved" : "unmoved"), ours, "bare git",
        [&] { return world.bare_git(); }, most);
  }
}

TEST_CASE("task run starts a task that is there within 3 times the bare git commands", "[launch]") {
  const Warm world{100};
  const Trial ours = [&] {
    world.move_base();
    const std::string task = world.add("Work");
    const double taken = until_begun(world, {World::program(), "task", "run", task});
    world.wait_for_state("REVIEW/no_changes", task);
    wait_until([&] { return processes_of(world, "internal").empty(); });
    return taken;
  };
  compare("task run, 100 files, base moved", ours, "bare git", [&] { return world.bare_git(); }, 3);
}

TEST_CASE("a queued agent starts within a fifth of pueue's time", "[launch]") {
  Warm world{100};
  const Pueue pueue{world};
  start_daemon(world);
  int round = 1;
  const Trial ours = [&] {
    const double taken = until_begun(world, {World::program(), "task", "add", "Work", "--queue"});
    world.wait_for_state("REVIEW/no_changes", fmt::format("T-{}", ++round));
    return taken;
  };
  const Trial theirs = [&] {
    // pueue looks at its queue on a tick, so the rounds are spread over it.
    poll(nullptr, 0, round * 37 % 300);
    const double taken = until_begun(world, {pueue.client, "add", notes_the_time});
    wait_until([&] { return !contains(world.sh(pueue.client + " status --json"), R"("Running":)"); });
    return taken;
  };
  compare("task add --queue", ours, "pueue add", theirs, 0.2);
}

TEST_CASE("an agent starts within a twentieth of sandcastle's time", "[launch]") {
  Warm world{100};
  world.env["DRUDGE_BENCH_SANDCASTLE"] = required("DRUDGE_BENCH_SANDCASTLE");
  const fs::path node = find_program("node", current_environment()).value();
  int round = 0;
  const Trial theirs = [&] {
    return until_begun(world, {node, DRUDGE_SOURCE_DIR "/tests/bench/sandcastle/run.js",
                               fmt::format("work-{}", ++round), notes_the_time});
  };
  compare("run", [&] { return world.submit(); }, "sandcastle", theirs, 0.05);
}
