// Serves tools on stdin and stdout, one message a line.
#pragma once

#include "mcp/tools.hpp"

namespace drudge::mcp {

// Returns when stdin has ended and every call is answered. Each call runs in a fork of this process, so that
// one which waits holds up no other; the caller must have no threads and no open ledger.
void serve(const Toolbox& toolbox);

}  // namespace drudge::mcp
