// Ends a Session whose supervisor has gone: keeps its work, records its outcome, moves its Task on and frees
// its Drudger. It reads no settings, and is safe to repeat after a crash at any point. The caller holds the
// Task's lock.
#pragma once

#include "model/session.hpp"
#include "session/site.hpp"

namespace drudge {

void close_out(Site& site, const SessionId& session);

}  // namespace drudge
