// The HTTP front's own commands.
#pragma once

#include "commands/command.hpp"

namespace drudge::http {

// token add, list and revoke; dashboard open
void add_access(Commands& commands);
// dashboard preview
void add_preview(Commands& commands);

// Opens the daemon's page with a link that logs the browser in. Where that fails, it shows the link.
void open_dashboard(Context& context, const std::string& url);

}  // namespace drudge::http
