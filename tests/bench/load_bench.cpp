// Much at once: a long stream, many Sessions, and many Tasks.
#include <algorithm>
#include <numeric>

#include "bench/measure.hpp"
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// The claude recordings, repeated up to this size. Those in which it is refused would end the run.
void write_stream(const fs::path& file, std::size_t size) {
  std::string all;
  for (const auto& entry : fs::directory_iterator{DRUDGE_SOURCE_DIR "/tests/support/recordings/claude"}) {
    const std::string text = entry.path().extension() == ".jsonl" ? read_file(entry) : "";
    const auto is_refusal = [](const std::string& line) {
      return contains(line, "api_retry") || contains(line, R"("is_api_error_message":true)");
    };
    if (text.ends_with('\n') && std::ranges::none_of(lines(text), is_refusal)) all += text;
  }
  all += read_file(DRUDGE_SOURCE_DIR "/tests/support/recordings/claude/success.jsonl");
  const Fd out = open_for_appending(file);
  for (std::size_t written = 0; written < size; written += all.size()) out.write_all(all);
}

std::string list_of(int count) {
  std::string list;
  for (int number = 1; number <= count; ++number) list += fmt::format("- [ ] Task {}\n", number);
  return list;
}

}  // namespace

TEST_CASE("200 MB of claude's stream is read at 3 times the speed of jq, in constant memory", "[stream]") {
  // The agent notes how long its output took to be taken, and then waits to be measured.
  const World world{
      R"(began=$(date +%s%N); cat "$SCRATCH/stream"; echo $(($(date +%s%N) - began)) > "$SCRATCH/took"
hold measured)",
      "agent.harness = 'claude'\nagents.claude.program = 'agent'"};
  std::int64_t peak = 0;
  std::uintmax_t stored = 0;
  const Trial ours = [&] {
    for (const char* name : {"took", "measured"}) fs::remove(world.scratch() / name);
    const std::string task = world.launch()["task_id"];
    const double taken = std::stod(world.wait_for_file("took")) / 1e6;
    peak = 0;
    for (const pid_t pid : processes_of(world, "supervise")) peak += peak_kib_of(world, pid);
    world.release("measured");
    world.wait_for_state("REVIEW/no_changes", task);
    const fs::path run = world.show(task)["sessions/0/run_dir"];
    stored = fs::file_size(run / "events.jsonl");
    fs::remove(run / "stream.jsonl");
    return taken;
  };
  write_stream(world.scratch() / "stream", 20'000'000);
  ours();
  const std::int64_t small_peak = peak;
  const std::uintmax_t small_stored = stored;
  write_stream(world.scratch() / "stream", 180'000'000);
  const Trial jq = [&] { return milliseconds(world, {"sh", "-c", "jq -c .type ../stream >/dev/null"}); };
  compare("200 MB of stream", ours, "jq -c .type", jq, 1.0 / 3, 3);
  CHECK(stored > 9 * small_stored);
  report("peak memory after 200 MB", static_cast<double>(peak), "after 20 MB",
         static_cast<double>(small_peak), "KiB", 1.1);
}

TEST_CASE("with 200 sessions at once, status takes at most 3 times its idle time", "[sessions]") {
  // The same number of Tasks, whose Sessions are over.
  const World idle{"true"};
  write_file(idle.scratch() / "list.md", list_of(200));
  idle.ok({"task", "add", "--from", "../list.md", "--queue"});
  idle.ok({"work"});
  const World busy{
      notes_its_start + "while :; do " + prints(R"({"type": "usage", "input_tokens": 10})") + "sleep 5; done",
      "limits.drudgers = 200"};
  busy.add_machine_settings("ceilings.drudgers = 200");
  write_file(busy.scratch() / "list.md", list_of(200));
  busy.ok({"task", "add", "--from", "../list.md", "--queue"});
  start_daemon(idle);
  const auto status_of = [](const World& world) {
    std::vector<double> times(41);
    std::ranges::generate(times, [&] { return milliseconds(world, {World::program(), "status"}); });
    return median(times);
  };
  // Not by turns: the Sessions would slow the baseline too.
  const double at_rest = status_of(idle);
  start_daemon(busy);
  for (std::size_t count = 20; count <= 200; count += 20) wait_for_starts(busy, count);
  report("status, with 200 Sessions", status_of(busy), "with none", at_rest, "ms", 3);
  CHECK(busy.sql("SELECT count(*) FROM sessions WHERE outcome = 'working'") == "200");
}

TEST_CASE("1,000 tasks merge within 3 times the bare git commands, and the last as fast as the first",
          "[tasks]") {
  const std::string work = R"(echo work > "$DRUDGE_TASK_ID.txt")";
  const World world{"", fmt::format("agents.command.argv = ['sh', '-c', '{}']\nlimits.drudgers = 1\n{}", work,
                                    merges_itself)};
  const World bare;
  bare.sh("git worktree add -q --detach ../work");
  write_file(bare.scratch() / "hundred", fmt::format(R"(set -e
for number in $(seq $1 $(($1 + 99))); do
  export DRUDGE_TASK_ID=T-$number
  base=$(git rev-parse main)
  cd ../work; git status --porcelain; git switch -q --create $DRUDGE_TASK_ID $base
  sh -c '{}'; git add -A; git commit -qm Work; git switch -q --detach; sh -c true
  cd ../repo; git merge -q --ff-only $(git commit-tree -p $base -m Work $(git merge-tree --write-tree $base $DRUDGE_TASK_ID))
  git branch -qD $DRUDGE_TASK_ID
done)",
                                                     work));
  std::vector<double> ours;
  double theirs = 0;
  for (int count = 100; count <= 1000; count += 100) {
    write_file(world.scratch() / "list.md", list_of(count));
    ours.push_back(milliseconds(world, {World::program(), "task", "add", "--from", "../list.md", "--queue"}) +
                   milliseconds(world, {World::program(), "work"}));
    theirs += milliseconds(bare, {"sh", "../hundred", std::to_string(count - 99)});
  }
  CHECK(world.sh("git rev-list --count main") == "1001");
  CHECK(bare.sh("git rev-list --count main") == "1001");
  report("1,000 Tasks to their merge", std::accumulate(ours.begin(), ours.end(), 0.0), "bare git", theirs,
         "ms", 3);
  report("the last hundred", ours.back(), "the first hundred", ours.front(), "ms", 1.5);
}
