#include "session/last_good.hpp"

#include "config/load.hpp"
#include "session/choices.hpp"
#include "session/templates.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

fs::path file_of(const Ledger& ledger, const ProjectRecord& project) {
  return ledger.lock_file(fmt::format("settings-{}.json", project.id));
}

}  // namespace

Settings check_and_keep(const Site& site, const ProjectRecord& project) {
  Settings settings = load_project_settings(load_machine_settings(site.home), project.root);
  json::Value kept = json::from(settings);
  // No Session needs them, and they hold secrets.
  kept.get_object().erase("notify");
  const std::string text = json::write(kept);
  if (const fs::path file = file_of(site.ledger, project); !fs::exists(file) || read_file(file) != text) {
    check_plugin_settings(site.plugins, settings);
    read_prompt_file(settings);
    replace_file(file, text);
  }
  return settings;
}

std::optional<Settings> last_good_settings(const Ledger& ledger, const ProjectRecord& project) {
  const fs::path file = file_of(ledger, project);
  if (!fs::exists(file)) return std::nullopt;
  return json::decode<Settings>(read_file(file), file.native());
}

}  // namespace drudge
