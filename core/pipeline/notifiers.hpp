// From the [[notify]] tables to the plugins that they name.
#pragma once

#include "config/notify.hpp"
#include "plugin/notifier.hpp"

namespace drudge {

// Throws Invalid with the file and line at fault.
Notifier choose_notifier(const fs::path& home, const Settings& settings, const NotifyTable& table);

// Checks every table in the same way. A secret's variable that is not set gives only a warning, since a
// service may have it.
Strings check_notifiers(const fs::path& home, const Settings& settings);

// The tables as they may be shown.
std::vector<PluginTable> masked_notify_tables(const fs::path& home, const Settings& settings);

}  // namespace drudge
