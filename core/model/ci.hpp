// What a pull request's checks add up to, and whose fault a failure is.
#pragma once

#include "model/forge_links.hpp"

namespace drudge {

struct CiVerdict {
  Ci ci = Ci::waiting;
  std::vector<forge::Check> failures;
  // The names of checks that are running, and of required ones that have not begun.
  Strings awaited;
};

// No checks are never green: they are `waiting` until the grace has passed, and then `none`.
CiVerdict weigh_checks(const forge::Pull& pull, const PullLink& link, Duration grace, Instant time);

enum class Fault { code, flaky, infrastructure };

// `excerpt` is of its log, and empty where there is none.
Fault find_fault(const forge::Check& check, std::string_view excerpt);

}  // namespace drudge
