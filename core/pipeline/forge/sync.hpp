// Keeps a project and its forge in step. Whoever finds it due does it: the scheduler's worker, or with no
// scheduler a command that waits.
#pragma once

#include "pipeline/forge/intake.hpp"

namespace drudge {

// `news` only shows what has happened here, and `pulls` also reads every pull request. `all` reads the issues
// too.
enum class Extent { news, pulls, all };

// Waits for a sync that is running. A failure is recorded for the next poll to retry, and thrown.
Intake sync_forge(Site& site, const Project& project, Extent extent);

// When the next sync is due, which may be past.
Instant sync_due_at(const Ledger& ledger, ProjectId project);
// Does at most `extent`, and only the news while no poll is due. A failure is only recorded.
void sync_if_due(Site& site, const Project& project, Extent extent);

// Makes the polls of these projects due now, unless their forge has asked to be left alone.
void poll_soon(Ledger& ledger, const std::function<bool(const Poll&)>& which);

}  // namespace drudge
