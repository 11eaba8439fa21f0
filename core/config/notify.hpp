// The [[notify]] tables, as far as they can be read without their plugins.
#pragma once

#include "config/settings.hpp"

namespace drudge {

struct NotifyTable {
  // Such as "notify[0]".
  std::string key;
  // Names the receiver, whatever the table's place, its events and its credentials.
  std::string id;
  std::string plugin;
  // Names of events, and `<harness>_limit`.
  Strings events;
  Duration timeout{};
  PluginTable options;
};

// Throws Invalid, naming the file and line.
std::vector<NotifyTable> notify_tables(const Settings& settings);
// Also refuses a `<harness>_limit` for any harness but these.
void check_events(const Settings& settings, const NotifyTable& table, const Strings& harnesses);
// The environment variables that hold the notifiers' secrets.
Strings notify_variables(const Settings& settings);

}  // namespace drudge
