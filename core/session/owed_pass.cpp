#include "session/owed_pass.hpp"

#include <algorithm>

#include "ledger/parts.hpp"
#include "ledger/passes.hpp"
#include "ledger/shipping.hpp"
#include "model/answers.hpp"

namespace drudge {
namespace {

bool has_had(const Passes& passes, SessionKind kind, const Task& task, const Changes& changes) {
  return std::ranges::any_of(passes, [&](const Pass& pass) {
    return pass.kind == kind && pass.state != PassState::cut_short && pass.is_current(task, changes);
  });
}

std::string objection(Passes passes, SessionKind kind, const Task& task, const Changes& changes) {
  std::erase_if(passes,
                [&](const Pass& pass) { return pass.kind != kind || !pass.is_current(task, changes); });
  if (passes.empty()) return {};
  // Only a person may have the same work looked at again until the objection goes.
  std::optional<std::string> standing;
  for (const Pass& pass : passes) {
    if (pass.state == PassState::done && (pass.by_person || standing.value_or("").empty()))
      standing = objection_of(pass);
  }
  if (standing) return *standing;
  return fmt::format("the {} failed: {}", name_of(kind), clip(first_line(passes.back().error), 300));
}

}  // namespace

PassRequest configured_audit(const Settings& settings) {
  return {.kind = SessionKind::audit,
          .harness = settings.review.audit_harness,
          .model = settings.review.audit_model,
          .fix = settings.review.audit_fix};
}

std::optional<PassRequest> owed_pass(const Ledger& ledger, const Settings& settings, const Task& task,
                                     const Changes& changes) {
  // A release has a procedure in place of a plan, and no terms that its diff could meet.
  const bool is_ordinary = !task.candidate_of && !release_run_of(ledger, task.id);
  if (changes.empty()) {
    const bool is_owed = settings.agent.plan_first && (is_ordinary || task.candidate_of) &&
                         !has_had(passes_of(ledger, task.id), SessionKind::plan, task, changes);
    return is_owed ? std::optional{PassRequest{SessionKind::plan}} : std::nullopt;
  }
  if (task.order) return std::nullopt;
  const Passes passes = passes_of(ledger, task.id);
  if (std::ranges::none_of(changes, &Change::needs_merging)) {
    // Its parts have done the work, and were judged only on their own terms.
    const bool is_owed = settings.review.judge && !parts_of(ledger, task.id).empty() &&
                         !has_had(passes, SessionKind::judge, task, changes);
    return is_owed ? std::optional{PassRequest{SessionKind::judge}} : std::nullopt;
  }
  // Candidates are ranked by their audits, as they are, so one harness makes all of them.
  PassRequest audit = configured_audit(settings);
  audit.fix = audit.fix && !task.candidate_of;
  if (task.candidate_of && audit.harness.empty()) audit.harness = settings.agent.harness;
  for (const auto& [is_on, configured] :
       {std::pair{settings.review.judge && is_ordinary, PassRequest{SessionKind::judge}},
        std::pair{settings.review.audit || task.candidate_of, audit}}) {
    if (has_had(passes, configured.kind, task, changes)) continue;
    if (is_on) return configured;
    if (const Pass* last = latest_done(passes, configured.kind);
        last != nullptr && !objection_of(*last).empty())
      return PassRequest{
          .kind = last->kind, .harness = last->harness, .model = last->model, .fix = last->fix};
  }
  return std::nullopt;
}

bool is_held_back(const Passes& passes, const Task& task, const Changes& changes, const Settings& settings) {
  const auto objects = [&](SessionKind kind) { return !objection(passes, kind, task, changes).empty(); };
  return objects(SessionKind::judge) || objects(SessionKind::audit) ||
         (settings.review.guard_tests && objects(SessionKind::check));
}

void tell_objections(const Passes& passes, Task& task, const Changes& changes) {
  constexpr std::string_view but = "; but ";
  Strings objections;
  for (const SessionKind kind : {SessionKind::judge, SessionKind::audit, SessionKind::check})
    objections.push_back(objection(passes, kind, task, changes));
  std::erase(objections, "");
  task.reason.resize(std::min(task.reason.find(but), task.reason.size()));
  if (!objections.empty()) task.reason += fmt::format("{}{}", but, join(objections, "; and "));
}

}  // namespace drudge
