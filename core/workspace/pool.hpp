// Chooses the Drudger for a Session.
#pragma once

#include "config/settings.hpp"
#include "model/drudger.hpp"

namespace drudge {

// The project's lowest free slot under its cap, or `preferred` if that is free. `all` are the Drudgers of
// every project. A slot that has none yet gets a new one, with ports of its own. Nothing when the pool is
// full.
std::optional<Drudger> choose_drudger(const std::vector<Drudger>& all, ProjectId project,
                                      const Settings& settings, std::optional<int> preferred = {});

// Says which limit is reached and who holds the slots.
Conflict pool_is_full(const std::vector<Drudger>& all, ProjectId project, const Settings& settings,
                      const TaskId& task);

}  // namespace drudge
