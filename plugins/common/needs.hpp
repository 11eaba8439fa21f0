// What a harness declares so that its agent works in a sandbox: variables, hosts, files, and who is billed.
#pragma once

#include "common/machine.hpp"

namespace drudge::common {

// A folder of the agent's: where the user has it, and where it stands in a sandbox's home.
struct Folder {
  // `moved_by` is the variable that takes the place of `top` in the home.
  Folder(sdk::View env, const std::string& moved_by, const fs::path& top, const fs::path& below = {});

  // Empty when there is no home.
  fs::path path;
  fs::path inside;

  fs::path operator/(const fs::path& name) const { return path.empty() ? path : path / name; }
};

class Needs {
 public:
  Strings variables;
  // Variables that move the agent's folders. A sandbox has those in their usual places.
  Strings locations;
  // Names, or URLs.
  Strings hosts;
  std::string provider;

  // The folder is shared by a project's sandboxes. `conversations` is the part of it that holds those.
  void keep(const Folder& folder, std::string_view conversations);
  // The agent gets to read these. Of a JSON file with `keys`, only those.
  void settings(const Folder& folder, const Strings& names, const Strings& keys = {});
  // A JSON file, whose `keys` are kept the same for the user and every sandbox.
  void login(const Folder& folder, const std::string& name, const Strings& keys = {});
  // A file that a variable names, shown at its own path.
  void show(std::string_view path);
  // `kind` is subscription, api_key, other or none. The first call counts.
  void bills(std::string_view kind, const std::string& why);

  // The reply to `describe`.
  sdk::Object added_to(sdk::Object traits) const;

 private:
  sdk::Array files_;
  sdk::Object billing_;
};

// For `attach`: the file with this ending that sandboxes have kept in a folder. Empty when there is none.
fs::path find_kept(sdk::View request, std::string_view folder, std::string_view ending);

}  // namespace drudge::common
