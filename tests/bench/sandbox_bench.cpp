#include "bench/measure.hpp"
#include "sandbox/enclosed.hpp"
#include "util/patterns.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// The agent prints the time at which it started.
constexpr const char* settings = "agents.command.argv = ['date', '+%s%N']";

void warm(const World& world) {
  world.sh("for i in $(seq 98); do echo $i > file-$i.txt; done; git add .; git commit -qm Files");
  world.run("Warm the Drudger");
}

// The base moves each time, as it does after a merge.
double launch(const World& world) {
  world.sh("git commit -q --allow-empty -m Later");
  const std::string task = world.add("Work");
  const std::chrono::nanoseconds start = std::chrono::system_clock::now().time_since_epoch();
  world.ok({"task", "run", task});
  const std::string said = world.wait_for_state("REVIEW/no_changes", task)["sessions/0/last_message"];
  if (!Pattern{R"(^\d+$)"}.found_in(said))
    FAIL(world.sh("cd .drudge/runs/" + task + "/1; tail -v stream.jsonl events.jsonl *.log"));
  const std::chrono::nanoseconds started{std::stoll(said)};
  return std::chrono::duration<double, std::milli>{started - start}.count();
}

// The agent's own way in, with `true` in the place of the relay and the agent.
Strings empty_command(const World& world) {
  const Answer rehearsal = world.ok({"task", "run", world.add("Rehearse"), "--dry-run"});
  Strings argv;
  for (std::string word; !(word = rehearsal[fmt::format("argv/{}", argv.size())]).ends_with("/drudge-relay");)
    argv.push_back(word);
  argv.emplace_back("true");
  return argv;
}

}  // namespace

TEST_CASE("a sandbox adds to a warm launch at most three empty commands", "[sandbox]") {
  const World host{"", settings};
  const Enclosed enclosed{"", settings};
  warm(host);
  warm(enclosed);
  const Strings empty = empty_command(enclosed);
  compare(
      backend_under_test() + " launch, less the host's", [&] { return launch(enclosed) - launch(host); },
      "one empty command in it", [&] { return milliseconds(enclosed, empty); }, 3);
}
