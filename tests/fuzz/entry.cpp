// What libFuzzer calls. scripts/fuzz names the target in DRUDGE_FUZZ_TARGET, and builds the plugins beside
// this program.
#include "fuzz/targets.hpp"
#include "util/environment.hpp"
#include "util/linux.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace drudge;
  static const testing::FuzzTarget target =
      testing::fuzz_targets(own_program().parent_path()).at(variable("DRUDGE_FUZZ_TARGET").value());
  target.run({data, size});
  return 0;
}
