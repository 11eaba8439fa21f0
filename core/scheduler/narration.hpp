// The ledger's events as lines of the scheduler's log.
#pragma once

#include "ledger/events.hpp"
#include "scheduler/log_file.hpp"

namespace drudge {

// Small steps get the level `debug`.
LogLine narrate(const Event& event);

}  // namespace drudge
