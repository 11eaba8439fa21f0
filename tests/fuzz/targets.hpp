// drudge's own parsers, each as a function that takes any bytes. It throws when a promise of the parser is
// broken.
#pragma once

#include <functional>

#include "util/files.hpp"
#include "util/text.hpp"

namespace drudge::testing {

struct FuzzTarget {
  std::function<void(std::string_view)> run;
  // A folder of inputs to start from.
  fs::path seeds;
};

// By name. The harnesses are loaded from `plugins`, each when it is first needed.
std::map<std::string, FuzzTarget> fuzz_targets(const fs::path& plugins);

}  // namespace drudge::testing
