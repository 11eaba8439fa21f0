// The fuzz targets without libFuzzer: each reads its seeds, and changes of them that DRUDGE_TEST_SEED
// chooses.
#include <algorithm>
#include <random>

#include "fuzz/targets.hpp"
#include "support/catch.hpp"
#include "util/environment.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

constexpr int changed_inputs = 400;

Strings inputs_in(const fs::path& folder) {
  Strings inputs;
  for (const auto& entry : fs::directory_iterator{folder})
    inputs.push_back(read_file(entry.path()).substr(0, 16 * KiB));
  std::ranges::sort(inputs);
  return inputs;
}

// A stretch is replaced by a stretch of another input, or by a byte.
std::string changed(std::string input, const std::string& other, std::mt19937& random) {
  const auto up_to = [&](std::size_t most) { return random() % (most + 1); };
  const std::size_t from = up_to(other.size());
  const std::string part =
      up_to(1) == 0 ? other.substr(from, up_to(80)) : std::string(1, static_cast<char>(up_to(255)));
  const std::size_t at = up_to(input.size());
  return input.replace(at, up_to(8), part);
}

}  // namespace

TEST_CASE("each parser keeps its promises on its seeds, and on changes of them") {
  std::mt19937 random{std::stoul(variable("DRUDGE_TEST_SEED").value_or("4"))};
  for (const auto& entry : fuzz_targets(DRUDGE_BUILD_DIR "/plugins")) {
    Strings inputs = inputs_in(entry.second.seeds);
    REQUIRE(!inputs.empty());
    for (int count = 0; count < changed_inputs; ++count) {
      const std::string& other = inputs[random() % inputs.size()];
      inputs.push_back(changed(inputs[random() % inputs.size()], other, random));
    }
    for (const std::string& input : inputs) {
      INFO(entry.first << " reads " << input);
      REQUIRE_NOTHROW(entry.second.run(input));
    }
  }
}
