// What the daemon answers over HTTP.
#pragma once

#include "http/listener.hpp"
#include "session/daemon_record.hpp"

namespace drudge::http {

Response route(const Ledger& ledger, const DaemonRecord& daemon, const Request& request);

}  // namespace drudge::http
