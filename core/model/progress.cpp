#include "model/progress.hpp"

#include "util/crypto.hpp"
#include "util/patterns.hpp"

namespace drudge {

std::string substance_of(std::string_view evidence) {
  static const Pattern clock{
      R"((?:\d{4}[-/]\d\d[-/]\d\d[T ])?\b\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)"
      R"(|\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?)"
      R"(|\b1\d{9}(?:\d{3}|\.\d+)?\b|\b\d+(?:\.\d+)? ?(?:ms|s|sec|secs|seconds)\b|\s+)"};
  return sha256(clock.replace(std::string{evidence}, ""));
}

std::string fingerprint(Phase category, std::string_view summary) {
  return sha256(fmt::format("{}:{}", name_of(category), summary)).substr(0, 16);
}

std::string standard_summary(Phase category) {
  switch (category) {
    case Phase::failed: return "The agent did not finish its work.";
    case Phase::checks_failed: return "The checks still failed when no attempt was left.";
    case Phase::conflict: return "The work conflicts with its base.";
    case Phase::partly_merged: return "Only some of the repositories were merged.";
    case Phase::budget: return "The task's budget or time ran out.";
    case Phase::no_progress: return "The same result came back three times.";
    case Phase::lease_expired:
      return "The lease ran out; make sure that its worker has stopped before a retry.";
    case Phase::tool: return "A tool that drudge needs failed.";
    case Phase::dependency: return "A task that it depends on was cancelled.";
    default: return {};
  }
}

}  // namespace drudge
