#include "main/installation.hpp"

#include "util/json.hpp"

namespace drudge {

Installation find_installation(const fs::path& program) {
  const fs::path folder = program.parent_path();
  if (const fs::path info = folder / "meson-info/meson-info.json"; fs::exists(info)) {
    const json::Value build = json::parse(read_file(info));
    return {InstalledBy::checkout, build.at("directories").at("source").as_string().c_str()};
  }
  Installation found;
  if (!fs::exists(folder / "origin")) return found;
  for (const std::string& line : lines(read_text_file(folder / "origin", MiB))) {
    const std::string key = line.substr(0, line.find('='));
    const std::string value = line.substr(line.find('=') + 1);
    if (key == "package") return {InstalledBy::package};
    if (key == "prefix") {
      found.by = InstalledBy::source;
      found.root = below(folder, value);
    }
    if (key == "option") found.meson_options.push_back(value);
    if (key == "url") found.url = value;
    if (key == "branch") found.branch = value;
    if (key == "commit") found.commit = {value};
  }
  return found;
}

}  // namespace drudge
