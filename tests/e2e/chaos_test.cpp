// A long queue, worked through while drudge's own processes are killed.
#include <csignal>
#include <random>

#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

constexpr int tasks = 50;

// Every Task adds its id to one of four shared files. It can be run again after any interruption.
const std::string agent = R"sh(
  shared=shared-$((${DRUDGE_TASK_ID#T-} % 4)).txt
  for needed in $(sed -n 's/.*It needs \(T-[0-9]*\).*/\1/p' "$PROMPT"); do test -f "$needed.txt"; done
  echo working
  echo done > "$DRUDGE_TASK_ID.txt"
  touch "$shared"
  (grep ^T- "$shared" || true; echo "$DRUDGE_TASK_ID") | sort -u > "$SCRATCH/$DRUDGE_SESSION_ID"
  cp "$SCRATCH/$DRUDGE_SESSION_ID" "$shared")sh";

class Killer {
 public:
  Killer(const World& world, unsigned seed) : world_{world}, random_{seed} {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  void strike(pid_t scheduler) {
    const std::size_t kind = below(5);
    std::vector<pid_t> victims = processes_of(world_, kind == 1 || kind == 2 ? "supervise" : "internal");
    if (kind == 0) victims.clear();
    if ((kind == 1 || kind == 3) && !victims.empty()) victims = {victims[below(victims.size())]};
    others_killed += victims.size();
    if (kind == 0 || kind == 4) victims.push_back(scheduler);
    for (const pid_t pid : victims) kill(pid, SIGKILL);
  }

  std::size_t others_killed = 0;

 private:
  const World& world_;
  std::mt19937 random_;
};

}  // namespace

TEST_CASE("fifty tasks merge exactly once while the scheduler, its workers and supervisors are killed") {
  const unsigned seed = std::stoul(variable("DRUDGE_TEST_SEED").value_or("4"));
  CAPTURE(seed);
  const World world{agent,
                    "limits = {attempts = 0, drudgers = 4}\nmerge.policy = 'auto'\n[[repositories]]\nverify "
                    "= ['! grep -q \"^<<<\" shared-*']"};
  Killer killer{world, seed};
  for (int number = 1; number <= tasks; ++number) {
    const std::string needed = fmt::format("T-{}", killer.below(number) + 1);
    const bool depends = killer.below(3) == 0 && needed != fmt::format("T-{}", number);
    Strings options{"--priority", std::to_string(killer.below(3) + 1)};
    if (depends)
      options.insert(options.end(), {"--depends-on", needed, "--description", "It needs " + needed});
    enqueue(world, fmt::format("Task {}", number), options);
  }

  const auto events = [&] { return std::stoul(world.sql("SELECT max(seq) FROM events")); };
  int schedulers = 0;
  for (int code = -1; code != 0; ++schedulers) {
    const pid_t scheduler = world.start({"work"});
    while (is_running(scheduler)) {
      const std::size_t moment = events() + 5 + killer.below(30);
      wait_until([&] { return !is_running(scheduler) || events() >= moment; });
      if (is_running(scheduler)) killer.strike(scheduler);
    }
    code = wait_for(scheduler);
    REQUIRE((code == 0 || code == 128 + SIGKILL));
  }
  CHECK(schedulers > 3);
  CHECK(killer.others_killed > 10);
  CHECK(world.sql("SELECT count(*) > 0 FROM sessions WHERE outcome = 'interrupted'") == "1");
  CHECK(world.sql("SELECT count(*) > 0 FROM sessions WHERE kind = 'conflict'") == "1");

  const std::string unmerged = world.sql("SELECT id, phase, reason FROM tasks WHERE phase != 'merged'");
  CAPTURE(unmerged);
  REQUIRE(unmerged.empty());
  CHECK(world.sh("git log --format=%B | grep '^Task: ' | sort | uniq -u | wc -l") == "50");
  CHECK(world.sh("git rev-list --count main") == "51");
  CHECK(world.sh("cat shared-* | sort | uniq -u | wc -l; cat shared-* | wc -l; ls T-*.txt | wc -l; git "
                 "status --porcelain") == "50\n50\n50");
  CHECK(world.sql("SELECT count(*) FROM sessions a, sessions b WHERE a.kind = 'conflict' AND b.kind = "
                  "'conflict' AND a.serial < b.serial AND b.started_at < a.ended_at") == "0");
  CHECK(world.ok({"replay", "--all"})["divergences"] == "[]");
  wait_until([&] { return processes_with_variable("SCRATCH", world.scratch().native()).empty(); });
}
