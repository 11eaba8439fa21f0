// A forge's webhook. Its content is never read: a signed one only makes that forge's polls due.
#pragma once

#include "http/message.hpp"
#include "session/site.hpp"

namespace drudge::http {

// False when its signature is not that of any forge.
bool take_webhook(Ledger& ledger, const Settings& machine, const Request& request);

}  // namespace drudge::http
