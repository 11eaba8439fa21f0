// What the daemon answers over HTTP.
#pragma once

#include "http/listener.hpp"
#include "session/daemon_record.hpp"
#include "session/site.hpp"

namespace drudge::http {

Response route(Site& site, const DaemonRecord& daemon, const Request& request);

}  // namespace drudge::http
