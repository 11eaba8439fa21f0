#include "config/paths.hpp"

#include "util/environment.hpp"

namespace drudge {

fs::path find_home() {
  return below(fs::current_path(), expand_home(variable("DRUDGE_HOME").value_or("~/.drudge")));
}

std::optional<fs::path> find_project_root(const fs::path& start) {
  const std::string resolved = fs::canonical(start).string() + "/";
  for (fs::path directory = below(resolved.substr(0, resolved.find("/.drudge/worktrees/")), ".");;
       directory = directory.parent_path()) {
    if (fs::exists(ProjectPaths{directory}.settings())) return directory;
    if (!directory.has_relative_path()) return std::nullopt;
  }
}

}  // namespace drudge
