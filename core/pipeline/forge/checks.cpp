// CI: a real failure goes to the agent, a flaky check runs again, and the rest is for a person.
#include <algorithm>

#include "forge/effects.hpp"
#include "ledger/notifications.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/forge/round.hpp"
#include "pipeline/passes.hpp"
#include "pipeline/review.hpp"
#include "session/excerpt.hpp"
#include "session/follow_ups.hpp"
#include "session/owed_pass.hpp"

namespace drudge {
namespace {

// Each log takes a request, and room in the prompt.
constexpr std::size_t most_logs = 3;

struct Failed {
  Offer& offer;
  forge::Check check;
  std::string excerpt;
  Fault fault;

  std::string name() const { return clip(printable(first_line(check.name)), 200); }
  std::string in_words() const {
    const std::string said = clip(printable(first_line(check.description)), 300);
    return fmt::format("the check \"{}\" {} on {}{}{}", name(),
                       check.state == forge::CheckState::stopped ? "did not run to its end" : "failed",
                       abbreviated(offer.change.pushed), said.empty() ? "" : ": ", said);
  }
};

std::string excerpt_of(const Offer& offer, const forge::Check& check) try {
  Excerpt excerpt;
  excerpt.add(offer.forge.api().check_log(check.id));
  return excerpt.text();
} catch (const ForgeFailure& failure) {
  // Logs expire.
  if (failure.is_general()) throw;
  return {};
}

std::vector<Failed> examine(Case& at) {
  std::vector<Failed> failures;
  std::size_t logs = 0;
  for (Offer& offer : at.offers) {
    for (const forge::Check& check : offer.verdict.failures) {
      const std::string excerpt =
          check.has_log && check.state == forge::CheckState::failed && logs++ < most_logs
              ? excerpt_of(offer, check)
              : "";
      failures.push_back({offer, check, excerpt, find_fault(check, excerpt)});
    }
  }
  return failures;
}

std::string evidence_of(const std::vector<Failed>& failures) {
  constexpr std::size_t most_named = 20;
  Strings parts;
  for (const Failed& failed : failures) {
    if (parts.size() < most_named)
      parts.push_back(fmt::format("In {}, {}\n{}\n{}", failed.offer.link.url, failed.in_words(),
                                  failed.check.url, failed.excerpt));
  }
  return join(parts, "\n\n");
}

Phase blocked_phase(const Case& at) {
  return std::ranges::any_of(at.changes, &Change::is_merged) ? Phase::partly_merged : Phase::checks_failed;
}

void record_failure(Round& round, Case& at, const std::vector<Failed>& failures, bool budget_is_spent) {
  for (Change& change : at.changes) change.drop_candidate();
  at.record(round.site.ledger, "pull.checks_failed", {{"check", failures.front().name()}},
            [&](Transaction& transaction) {
              if (at.task.phase == Phase::ci_failed)
                raise(transaction, about_task(Occasion::needs_human, at.task,
                                              "ci:" + failures.front().offer.change.pushed.text));
              if (!budget_is_spent) return;
              add_follow_up(
                  transaction, at.task, "Fix the failing checks of: " + at.task.title,
                  fmt::format("drudge has given up on {}: {}.\n\n{}", at.task.id, at.task.reason,
                              "    " + replace_all(clip(evidence_of(failures), 8 * KiB), "\n", "\n    ")));
            });
}

void heal(Round& round, Case& at, const std::vector<Failed>& failures) {
  const Failed& first = failures.front();
  // A check's name and description are not drudge's words, so they stay inside the fence.
  Order order{.kind = SessionKind::fix,
              .problem = fmt::format("CI failed on the commit {}", first.offer.change.pushed),
              .output = evidence_of(failures)};
  if (first.offer.link.from_fork) {
    at.task.move_to(Phase::checks_failed,
                    first.in_words() + "; its branch is in a fork, so no agent can push a fix");
    return record_failure(round, at, failures, false);
  }
  if (!round.settings().heal_ci) {
    at.task.move_to(Phase::ci_failed, first.in_words());
    at.task.order = std::move(order);
    return record_failure(round, at, failures, false);
  }
  const int limit = round.project.settings.limits.attempts;
  send_back(at.task, std::move(order), blocked_phase(at), limit);
  if (at.task.status == Status::blocked) {
    at.task.reason =
        fmt::format("{}, and no attempt is left (limits.attempts is {})", first.in_words(), limit);
  } else if (at.task.stagnant >= most_stagnant) {
    at.task.move_to(Phase::no_progress, fmt::format("{}, and the last {} repairs changed nothing",
                                                    first.in_words(), at.task.stagnant));
  }
  record_failure(round, at, failures, at.task.status == Status::blocked);
}

int reruns_of(const Failed& failed) {
  return static_cast<int>(std::ranges::count_if(
      failed.offer.link.reruns, [&](const auto& entry) { return entry.second == failed.check.name; }));
}

void rerun(Round& round, Case& at, const Failed& failed) {
  Offer& offer = failed.offer;
  const auto send = [&] {
    offer.forge.api().rerun(failed.check.id);
    return std::string{};
  };
  const auto ask = [&]() -> std::optional<std::string> {
    for (const forge::Pull& pull : offer.forge.api().pulls({offer.link.number}, true)) {
      if (std::ranges::count(pull.checks, failed.check.id, &forge::Check::id) == 0) return "";
    }
    return std::nullopt;
  };
  carry_out(round.site.ledger, fmt::format("rerun:{}:{}", offer.link.url, failed.check.id), {send, ask});
  offer.link.reruns[failed.check.id] = failed.check.name;
  at.record(round.site.ledger, "pull.rerun", {{"check", failed.name()}});
}

// False when it waits for the other checks.
bool deal_with(Round& round, Case& at, const std::vector<Failed>& failures, bool others_are_running) {
  std::vector<Failed> real;
  std::ranges::copy_if(failures, std::back_inserter(real),
                       [](const Failed& failed) { return failed.fault == Fault::code; });
  if (!real.empty()) {
    heal(round, at, real);
    return true;
  }
  // A failure that is still to come may be why these were cancelled, and a forge reruns nothing that is
  // running.
  if (others_are_running) return false;
  for (const Failed& failed : failures) {
    const bool can_rerun =
        failed.fault == Fault::flaky && failed.check.can_rerun && failed.offer.forge.traits().reruns;
    if (can_rerun && reruns_of(failed) < round.settings().reruns) continue;
    at.task.move_to(
        blocked_phase(at),
        failed.in_words() +
            (failed.fault == Fault::infrastructure ? "; that is not the code's fault, so no agent was started"
             : can_rerun ? fmt::format("; it looks flaky, and forge.reruns is {}", round.settings().reruns)
                         : "; it looks flaky, and drudge cannot run it again"));
    record_failure(round, at, {failed}, can_rerun);
    return true;
  }
  // One rerun may cover the others of its run; the next round sees which are left.
  rerun(round, at, failures.front());
  return true;
}

bool all_are(const Case& at, Ci ci) {
  return std::ranges::all_of(at.offers, [&](const Offer& offer) { return offer.verdict.ci == ci; });
}
bool any_is(const Case& at, Ci ci) {
  return std::ranges::any_of(at.offers, [&](const Offer& offer) { return offer.verdict.ci == ci; });
}

bool wait_for_checks(Round& round, Case& at) {
  const Duration limit = round.settings().ci_time;
  for (const Offer& offer : at.offers) {
    if (offer.verdict.awaited.empty()) {
      if (offer.verdict.ci == Ci::waiting)
        round.look_again(offer.link.pushed_at + round.settings().checks_grace);
    } else if (limit != 0s && now() >= offer.link.pushed_at + limit) {
      return at.move(
          round.site.ledger, blocked_phase(at),
          fmt::format("{} did not finish within {} (forge.ci_time)",
                      clip(printable(list_some(offer.verdict.awaited, 3)), 500), format_duration(limit)),
          "task.blocked");
    } else if (limit != 0s) {
      round.look_again(offer.link.pushed_at + limit);
    }
  }
  if (at.task.status != Status::review) return false;
  at.task.order.reset();
  at.move(round.site.ledger, Phase::ci_running, "waiting for the checks of " + at.offers.front().link.url,
          "pull.checking");
  return false;
}

// Work that came by another way than through verify, such as a tracked pull request, has its passes now.
bool awaits_pass(Round& round, Case& at) try {
  const auto owed = owed_pass(round.site.ledger, round.project.settings, at.task, at.changes);
  if (owed) launch_pass(round.site, round.project, at.task, at.changes, *owed, Starter::scheduler);
  return owed.has_value();
} catch (const HeldBack& held) {
  at.move(round.site.ledger, Phase::ci_running, "its review waits: " + held.obstacle.reason, "pull.checking");
  return true;
}

}  // namespace

bool watch_checks(Round& round, Case& at) {
  const bool was_green =
      std::ranges::all_of(at.offers, [](const Offer& offer) { return is_green(offer.link.ci); });
  for (Offer& offer : at.offers) {
    PullLink& link = offer.link;
    offer.verdict = weigh_checks(*offer.pull, link, round.settings().checks_grace, now());
    // A check that starts anew on a head that has had its verdict gets the whole time again.
    if (link.ci != Ci::waiting && offer.verdict.ci == Ci::waiting) link.pushed_at = now();
    link.ci = offer.verdict.ci;
    link.green_since = is_green(link.ci) ? link.green_since.value_or(now()) : std::optional<Instant>{};
  }
  if (at.task.status == Status::blocked) {
    // A person has put CI in order, or run a check again.
    if (was_green || !all_are(at, Ci::passed) || (at.task.order && at.task.order->kind != SessionKind::fix))
      return true;
    at.task.order.reset();
    return at.move(round.site.ledger, Phase::ci_running, "its checks have passed after all", "pull.checking");
  }
  if (any_is(at, Ci::failed)) {
    if (at.task.phase == Phase::ci_failed && !round.settings().heal_ci) return true;
    const bool others_are_running = std::ranges::any_of(at.offers, [](const Offer& offer) {
      return std::ranges::count(offer.pull->checks, forge::CheckState::pending, &forge::Check::state) > 0;
    });
    if (deal_with(round, at, examine(at), others_are_running)) return true;
  }
  return (any_is(at, Ci::failed) || any_is(at, Ci::waiting)) && wait_for_checks(round, at);
}

bool offer_when_green(Round& round, Case& at) {
  if (at.task.phase == Phase::awaiting_decision || any_is(at, Ci::failed) || any_is(at, Ci::waiting))
    return false;
  const bool is_verified = has_verify_commands(at.changes, round.project.settings) &&
                           std::ranges::all_of(at.offers, [](const Offer& offer) {
                             return offer.change.verified == offer.change.head;
                           });
  const bool has_ci = any_is(at, Ci::passed);
  Evidence evidence{is_verified && has_ci ? "verify and CI passed"
                    : is_verified         ? "verify passed, and no CI check ran"
                    : has_ci              ? "CI passed"
                                          : "",
                    {},
                    0};
  for (const Offer& offer : at.offers) {
    if (offer.link.tracked)
      evidence.policy = offer.link.auto_merge ? MergePolicy::auto_ : MergePolicy::manual;
  }
  at.task.order.reset();
  at.save_links(round.site.ledger);
  if (!awaits_pass(round, at)) offer(round.site, round.project, at.task, at.changes, evidence);
  return true;
}

}  // namespace drudge
