#include "ledger/spending.hpp"

#include "ledger/notifications.hpp"
#include "ledger/projects.hpp"
#include "ledger/rows.hpp"

namespace drudge {

std::vector<CeilingUse> ceiling_uses(const Ledger& ledger, ProjectId project,
                                     const std::vector<Ceiling>& ceilings, Instant time,
                                     const SessionId& leave_out) {
  std::vector<CeilingUse> uses;
  for (const Ceiling& ceiling : ceilings) {
    const auto whose = ceiling.reach == Reach::project ? std::optional{project} : std::nullopt;
    const Money spent{rows::number(
        ledger, "SELECT sum(cost_usd) FROM usage WHERE created >= ?1 AND (?2 IS NULL OR project_id = ?2)",
        start_of(ceiling.period, time), whose)};
    const Money reserved{rows::number(
        ledger,
        "SELECT sum(max(allowance - cost_usd, 0)) FROM drudgers CROSS JOIN sessions ON id = session_id "
        "WHERE id != ?1 AND (?2 IS NULL OR project_id = ?2)",
        leave_out, whose)};
    uses.push_back({ceiling, spent, reserved, start_of(ceiling.period, time, 1)});
  }
  return uses;
}

void renew_allowance(Transaction& transaction, Session& session, ProjectId project) {
  std::optional<Money> share;
  for (const CeilingUse& use :
       ceiling_uses(transaction.ledger(), project, session.ceilings, transaction.time(), session.id)) {
    share = std::min(share.value_or(use.share()), use.share());
    if (!use.is_reached()) continue;
    session.allowance = session.cost_usd;
    announce_reached(transaction, project, use);
  }
  if (share) session.allowance = std::max(session.allowance, session.cost_usd + *share);
}

std::string notification_key(ProjectId project, const CeilingUse& use) {
  return fmt::format("cost_limit:{}:{}:{}:{}", use.key(), use.reach == Reach::project ? project : 0,
                     use.amount.count, iso(use.resets_at));
}

void announce_reached(Transaction& transaction, ProjectId project, const CeilingUse& use) {
  const std::string where =
      use.reach == Reach::project ? get_project(transaction.ledger(), project).name : "all projects";
  raise(transaction, {Occasion::cost_limit, notification_key(project, use),
                      fmt::format("In {}, {}.\nNo agent runs there until {}, or until you raise that limit.",
                                  where, use.in_words(), local_time(use.resets_at))});
}

}  // namespace drudge
