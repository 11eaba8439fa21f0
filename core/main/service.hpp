// The daemon as a service of the user's systemd.
#pragma once

#include "commands/command.hpp"

namespace drudge {

// Whether that process is the service's.
bool is_service(int pid);
// Returns once the service's scheduler is ready. Throws OutsideFailure.
void restart_service(const Ledger& ledger);

// service install|uninstall
void add_service(Commands& commands);

}  // namespace drudge
