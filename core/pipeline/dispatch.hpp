// What the scheduler asks of a short-lived process. Each looks at the facts again under the Task's lock, so a
// request that has gone stale does nothing.
#pragma once

#include "session/site.hpp"

namespace drudge {

// Starts a READY Task. A failure that waiting would not cure blocks it.
void dispatch(Site& site, const TaskId& id);
// Goes on with an ACCEPTED Task that is out of its line, if nothing is in its way any more.
void retry_merge(Site& site, const TaskId& id);

}  // namespace drudge
