// Money under daily and monthly ceilings. A running Session spends from an allowance that it has reserved, so
// that several together cannot pass a ceiling.
#pragma once

#include "ledger/ledger.hpp"
#include "model/session.hpp"

namespace drudge {

// Each ceiling with what the project, or the machine, has used of it. `leave_out` is a Session whose own
// reservation is not to count.
std::vector<CeilingUse> ceiling_uses(const Ledger& ledger, ProjectId project,
                                     const std::vector<Ceiling>& ceilings, Instant time,
                                     const SessionId& leave_out = {});

// Sets the allowance of a Session that has ceilings, for the caller to save. It shrinks only once a ceiling
// is reached, since the agent may be spending what it was given.
void renew_allowance(Transaction& transaction, Session& session, ProjectId project);

// It is the same for as long as the period and the amount are.
std::string notification_key(ProjectId project, const CeilingUse& use);
void announce_reached(Transaction& transaction, ProjectId project, const CeilingUse& use);

}  // namespace drudge
