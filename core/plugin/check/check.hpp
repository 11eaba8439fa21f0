// The conformance suites. Each check runs in a process of its own, which alone loads the plugin.
#pragma once

#include <functional>
#include <optional>

#include "util/files.hpp"
#include "util/time.hpp"
#include "util/types.hpp"

namespace drudge::conformance {

// What the author has named. A check that needs more is skipped.
struct Given {
  fs::path file;
  // Each as NAME=VALUE.
  Strings options;
  std::vector<fs::path> recordings;
  std::string url;
  std::string token;
  std::string repository;
  std::string commit;
  std::string image;
  // Checks may make things outside their own folder.
  bool live = false;
  // The program drudge-relay.
  fs::path relay;
  // For each check.
  Duration timeout = 1min;
};

enum class Verdict { passed, failed, skipped };
BOOST_DESCRIBE_ENUM(Verdict, passed, failed, skipped)

struct Checked {
  std::string name;
  Verdict result = Verdict::passed;
  std::string detail;
};
BOOST_DESCRIBE_STRUCT(Checked, (), (name, result, detail))

// That it loads, and that its tables and its options are whole. A pass has its version as the detail.
Checked check_loading(const Given& given);
// Does that for a file that is not bundled. Returns what is wrong, or nothing.
std::optional<std::string> fault_in_loading(const fs::path& file);
// check_loading first, and then its kind's suite.
std::vector<Checked> check_plugin(const Given& given, const std::function<void(const Checked&)>& progress);

}  // namespace drudge::conformance
