#include "config/notify.hpp"

#include <algorithm>

#include "model/notification.hpp"
#include "util/crypto.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

constexpr Duration usual_timeout = 15s;
constexpr std::string_view limit_suffix = "_limit";

// Moves one of drudge's own keys out of the options.
template <class T>
void take(NotifyTable& table, const std::string& name, T& target) {
  const auto entry = table.options.extract(name);
  if (!entry) return;
  const json::Value value = json::from(entry.mapped());
  json::Reader{value, json::UnknownKeys::refuse, table.key + "." + name}.read(target);
}

[[noreturn]] void refuse_event(const Settings& settings, const NotifyTable& table, std::size_t index,
                               const Strings& known) {
  settings.refuse(
      fmt::format("{}.events[{}]", table.key, index),
      fmt::format("{}.events names {}, which is not an event", table.key, clip(table.events[index], 80)),
      Hint{fmt::format("did you mean {}? The events are: {}", *nearest(table.events[index], known),
                       join(known, ", "))});
}

// Correcting a password leaves the receiver the same, so what waits for it is still sent.
std::string receiver_of(const NotifyTable& table) {
  PluginTable address = table.options;
  for (const std::string name : {"secret", "token", "password", "ca_file"}) {
    address.erase(name);
    address.erase(name + "_env");
  }
  return sha256(table.plugin + json::encode(address)).substr(0, 16);
}

NotifyTable read_table(const Settings& settings, std::size_t index) try {
  NotifyTable table{.key = fmt::format("notify[{}]", index),
                    .events = names_of<Occasion>(),
                    .timeout = usual_timeout,
                    .options = settings.notify[index]};
  take(table, "plugin", table.plugin);
  take(table, "events", table.events);
  take(table, "timeout", table.timeout);
  table.plugin = lower(trim(table.plugin));
  if (table.plugin.empty())
    settings.refuse(table.key, table.key + " needs a plugin",
                    Hint{"choose a notifier from: drudge plugin list"});
  if (table.timeout <= 0s)
    settings.refuse(table.key + ".timeout", table.key + ".timeout must be more than 0");
  for (std::size_t i = 0; i < table.events.size(); ++i) {
    std::string& event = table.events[i];
    event = lower(trim(event));
    if (!parse_enum<Occasion>(event) && !event.ends_with(limit_suffix))
      refuse_event(settings, table, i, names_of<Occasion>());
  }
  return table;
} catch (const json::BadValue& error) {
  settings.refuse(error.key, error.what(), Hint{error.hint()});
}

}  // namespace

std::vector<NotifyTable> notify_tables(const Settings& settings) {
  std::vector<NotifyTable> tables;
  std::map<std::string, int> seen;
  for (std::size_t i = 0; i < settings.notify.size(); ++i) {
    NotifyTable& table = tables.emplace_back(read_table(settings, i));
    const std::string receiver = receiver_of(table);
    table.id = fmt::format("{}-{}", receiver, ++seen[receiver]);
  }
  return tables;
}

void check_events(const Settings& settings, const NotifyTable& table, const Strings& harnesses) {
  Strings known = names_of<Occasion>();
  for (const std::string& harness : harnesses) {
    if (std::string name = lower(harness).append(limit_suffix); !contains(known, name))
      known.push_back(std::move(name));
  }
  for (std::size_t i = 0; i < table.events.size(); ++i) {
    if (!contains(known, table.events[i])) refuse_event(settings, table, i, known);
  }
}

Strings notify_variables(const Settings& settings) {
  Strings names;
  for (const PluginTable& table : settings.notify) {
    for (const auto& [key, raw] : table) {
      if (const json::Value value = json::from(raw); key.ends_with("_env") && value.is_string())
        names.emplace_back(value.get_string());
    }
  }
  return names;
}

}  // namespace drudge
