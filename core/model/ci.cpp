#include "model/ci.hpp"

#include <algorithm>

#include "util/patterns.hpp"

namespace drudge {

CiVerdict weigh_checks(const forge::Pull& pull, const PullLink& link, Duration grace, Instant time) {
  using forge::CheckState;
  CiVerdict verdict;
  bool has_passed = false;
  for (const forge::Check& check : pull.checks) {
    // A failure lingers for a moment after its check was started again.
    if (check.state == CheckState::pending || link.reruns.contains(check.id)) {
      verdict.awaited.push_back(check.name);
    } else if (check.state == CheckState::failed || check.state == CheckState::stopped) {
      verdict.failures.push_back(check);
    }
    has_passed = has_passed || check.state == CheckState::passed;
  }
  for (const std::string& name : pull.required_checks) {
    if (std::ranges::count(pull.checks, name, &forge::Check::name) == 0) verdict.awaited.push_back(name);
  }
  verdict.ci = !verdict.failures.empty()       ? Ci::failed
               : !verdict.awaited.empty()      ? Ci::waiting
               : has_passed                    ? Ci::passed
               : time < link.pushed_at + grace ? Ci::waiting
                                               : Ci::none;
  return verdict;
}

Fault find_fault(const forge::Check& check, std::string_view excerpt) {
  static const Pattern infrastructure{
      R"((?i)spending limit|payments? (?:have|has) failed|billing (?:issue|problem|& plans)|due to (?:a )?billing|out of credits|)"
      R"((?:ci|compute|build) (?:minutes|quota)|ci_quota_exceeded|no space left on device|runner_system_failure|stuck_or_timeout_failure|)"
      R"(no (?:matching|active|available) runners?|runner (?:has received a shutdown|lost communication|is offline)|lost communication with|)"
      R"(toomanyrequests|api rate limit exceeded|bad credentials|secret \S+ (?:is )?(?:not set|not found|missing)|infrastructure (?:fail|error|problem))"};
  static const Pattern flaky{
      R"((?i)\bflaky\b|ETIMEDOUT|ECONNRESET|EAI_AGAIN|socket hang up|connection reset|connection timed out|could not resolve host|)"
      R"(temporary failure (?:in name resolution|resolving)|TLS handshake timeout|i/o timeout|50[234]:? (?:bad gateway|service unavailable|gateway time))"};
  // A compiler, a type checker, a linter or an assertion has spoken.
  static const Pattern code{
      R"((?m)\S+:\d+(?::\d+)?: (?:fatal )?error|\berror TS\d+|^error\[E\d+\]|\berror CS\d+|\[ERROR\] \S+\.\w+:\[\d+|^\S+\.(?:go|py):\d+:\d+: |)"
      R"((?i:assertion ?(?:error|failed))|SyntaxError|^\s+\d+:\d+\s+error\s|panicked at|^\s*Expected: )"};
  static const Pattern timed_out{R"((?i)timed? ?out)"};
  static const Pattern account{
      R"((?i)\b(?:billing|payment|quota)\b.*\b(?:fail|exceed|lock|problem|issue|required))"};
  if (check.state == forge::CheckState::stopped || infrastructure.found_in(check.description) ||
      (excerpt.empty() && account.found_in(check.description)))
    return Fault::infrastructure;
  if (code.found_in(excerpt) || code.found_in(check.description)) return Fault::code;
  if (infrastructure.found_in(excerpt)) return Fault::infrastructure;
  const bool is_flaky = flaky.found_in(excerpt) || flaky.found_in(check.description) ||
                        timed_out.found_in(check.description) ||
                        (excerpt.empty() && flaky.found_in(check.name));
  return is_flaky ? Fault::flaky : Fault::code;
}

}  // namespace drudge
