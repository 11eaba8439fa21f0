#include "bench/measure.hpp"

#include <algorithm>

namespace drudge::testing {
namespace {

constexpr int rounds = 41;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

double milliseconds(const World& world, const Strings& argv) {
  const auto start = std::chrono::steady_clock::now();
  const Finished finished = run_program({argv, world.cwd, world.env}, Deadline{1min});
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  if (!finished.ok()) FAIL(shell_words(argv) << ": " << finished.out << finished.err);
  return taken.count();
}

void compare(const std::string& name, const Trial& measured, const std::string& baseline_name,
             const Trial& baseline, double most) {
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < rounds; ++round) {
    ours.push_back(measured());
    theirs.push_back(baseline());
  }
  const double ratio = median(ours) / median(theirs);
  fmt::print("{:36} {:6.2f} ms   {:24} {:6.2f} ms   ratio {:.2f} (at most {})\n", name, median(ours),
             baseline_name, median(theirs), ratio, most);
  CHECK(ratio <= most);
}

}  // namespace drudge::testing
