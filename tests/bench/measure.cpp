#include "bench/measure.hpp"

#include <poll.h>

#include <algorithm>

namespace drudge::testing {
namespace {

// The sum of a field, such as "Rss", over files of /proc.
std::int64_t field_of(const World& world, const std::string& files, const std::string& name) {
  return std::stoll(
      world.sh(fmt::format("cat {} | awk '$1 ~ /^{}:/ {{ sum += $2 }} END {{ print sum }}'", files, name)));
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double milliseconds(const World& world, const Strings& argv) {
  const auto start = std::chrono::steady_clock::now();
  const Finished finished = run_program({argv, world.cwd, world.env}, Deadline{10min});
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  if (!finished.ok()) FAIL(shell_words(argv) << ": " << finished.out << finished.err);
  return taken.count();
}

std::string required(const std::string& name) {
  std::string value = variable(name).value_or("");
  if (value.empty()) FAIL(name << " is not set, since scripts/bench could not install its program");
  return value;
}

void report(const std::string& name, double measured, const std::string& baseline_name, double baseline,
            const std::string& unit, double most) {
  fmt::print("{:36} {:9.1f} {}   {:24} {:9.1f} {}   ratio {:.3f} (at most {:.3g})\n", name, measured, unit,
             baseline_name, baseline, unit, measured / baseline, most);
  std::fflush(stdout);
  CHECK(measured / baseline <= most);
}

void compare(const std::string& name, const Trial& measured, const std::string& baseline_name,
             const Trial& baseline, double most, int rounds) {
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < rounds; ++round) {
    ours.push_back(measured());
    theirs.push_back(baseline());
  }
  report(name, median(ours), baseline_name, median(theirs), "ms", most);
}

std::int64_t kib_of(const World& world, pid_t pid, const std::string& name) {
  return field_of(world, fmt::format("/proc/{}/smaps_rollup", pid), name);
}

std::int64_t peak_kib_of(const World& world, pid_t pid) {
  return field_of(world, fmt::format("/proc/{}/status", pid), "VmHWM");
}

std::int64_t switches_of(const World& world, pid_t pid) {
  return field_of(world, fmt::format("/proc/{}/task/*/status", pid), ".*ctxt_switches");
}

std::int64_t settled(const std::function<std::int64_t()>& figure) {
  std::int64_t last = figure();
  wait_until([&] {
    poll(nullptr, 0, 2000);
    const std::int64_t before = std::exchange(last, figure());
    return before == last;
  });
  return last;
}

}  // namespace drudge::testing
