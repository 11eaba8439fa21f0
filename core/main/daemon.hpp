// serve, and daemon start, stop, restart and status: the scheduler with the HTTP listener.
#pragma once

#include "commands/command.hpp"

namespace drudge {

void add_daemon(Commands& commands);

// What `daemon start` detaches. Its one line on stdout is its record, or a refusal.
void run_daemon(Site& site, const std::string& address);

}  // namespace drudge
