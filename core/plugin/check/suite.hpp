// What a suite is written with.
#pragma once

#include "plugin/check/check.hpp"
#include "plugin/options.hpp"
#include "util/error.hpp"

namespace drudge::conformance {

// Text that a careless plugin would take for more than text.
inline constexpr const char* awkward_text = "It's \"é\" & <b> $HOME `id` \\n %s\nand a second line";

// What one check works with, inside its process.
struct Trial {
  const Given& given;
  Plugin plugin;
  // Empty, and removed afterwards.
  fs::path folder;
  fs::path place_file;

  // The author's, typed as the plugin declares them, and without the defaults.
  Options options() const;
  // Says where the check is, for the report of a failure, a crash or a hang.
  void at(std::string_view place) const { write_file(place_file, place); }
};

// Throw this, with what the author would have to name.
struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Check {
  // What holds of a plugin that passes.
  std::string name;
  // Fails by throwing. Returns a detail, which may be empty.
  std::function<std::string(const Trial&)> run;
};
using Suite = std::vector<Check>;

inline void expect(bool holds, const std::string& otherwise) {
  if (!holds) throw Invalid{otherwise};
}

// Forks, so the calling process must have one thread.
Checked run_apart(const Check& check, const Given& given);

Suite harness_suite(const Given& given);
Suite forge_suite();
Suite notifier_suite();
Suite sandbox_suite();
Suite deployment_suite();

}  // namespace drudge::conformance
