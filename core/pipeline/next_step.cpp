#include "pipeline/next_step.hpp"

#include <algorithm>

namespace drudge {
namespace {

template <class Holds>
bool any_unmerged(const Changes& changes, Holds holds) {
  return std::ranges::any_of(changes,
                             [&](const Change& change) { return change.needs_merging() && holds(change); });
}

Step with_drudger(const Facts& facts, Step step) { return facts.drudger_is_free ? step : Step::wait; }

Step while_verifying(const Facts& facts, const Settings& settings) {
  if (any_unmerged(facts.changes, [](const Change& change) { return !change.polished; })) return Step::polish;
  if (facts.task.order) return with_drudger(facts, Step::check_base);
  const bool unchecked =
      any_unmerged(facts.changes, [](const Change& change) { return change.verified != change.head; });
  if (unchecked && has_verify_commands(facts.changes, settings)) return with_drudger(facts, Step::check_head);
  if (facts.owed_pass) return with_drudger(facts, Step::pass);
  return facts.task.candidate_of ? Step::compare : Step::review;
}

Step while_merging(const Facts& facts, const Settings& settings) {
  if (!facts.first_in_line) return Step::wait;
  if (facts.blocker_is_unmerged) return Step::step_aside;
  // With a forge, its sync makes the candidates and merges.
  if (!settings.forge.is_local())
    return awaits_check(facts.changes, settings) ? with_drudger(facts, Step::check_candidates) : Step::wait;
  if (any_unmerged(facts.changes, [](const Change& change) { return change.candidate.empty(); }))
    return Step::make_candidates;
  return awaits_check(facts.changes, settings) ? with_drudger(facts, Step::check_candidates) : Step::land;
}

}  // namespace

bool has_verify_commands(const Changes& changes, const Settings& settings) {
  return std::ranges::any_of(changes, [&](const Change& change) {
    const RepositorySettings* repository = settings.repository(change.repository);
    return change.merged.empty() && repository != nullptr && !repository->verify.empty();
  });
}

bool awaits_check(const Changes& changes, const Settings& settings) {
  return has_verify_commands(changes, settings) && any_unmerged(changes, [](const Change& change) {
           return !change.candidate.empty() && !change.candidate_verified;
         });
}

Step next_step(const Facts& facts, const Settings& settings) {
  if (facts.task.phase == Phase::planning)
    return with_drudger(facts, facts.owed_pass ? Step::pass : Step::start_agent);
  if (facts.task.phase == Phase::retrying)
    return facts.first_in_line ? with_drudger(facts, Step::start_agent) : Step::wait;
  if (facts.release_is_due && (facts.task.phase == Phase::verifying || facts.task.phase == Phase::merging))
    return Step::release;
  if (facts.task.phase == Phase::verifying) return while_verifying(facts, settings);
  if (facts.contest_is_over) return Step::choose;
  if (facts.task.phase == Phase::merging) return while_merging(facts, settings);
  return Step::wait;
}

}  // namespace drudge
