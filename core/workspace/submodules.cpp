#include "workspace/submodules.hpp"

#include "util/untrusted.hpp"

namespace drudge {
namespace {

struct Submodule {
  // "submodule.<name>"
  std::string section;
  std::string path;
};

// Leaves out those that a sparse checkout hides, and paths that lead through a link.
std::vector<Submodule> submodules_of(const Git& git) {
  if (!fs::is_regular_file(git.directory() / ".gitmodules")) return {};
  std::vector<Submodule> found;
  const Finished listing =
      git.attempt({"config", "--file", ".gitmodules", "-z", "--get-regexp", R"(^submodule\..*\.path$)"});
  for (const std::string& entry : split(listing.out, '\0')) {
    const std::string key = entry.substr(0, entry.find('\n'));
    const std::string path = entry.substr(entry.find('\n') + 1);
    if (is_plainly_inside(git.directory(), fs::path{path} / ".git") &&
        below(git.directory(), path) != git.directory() && fs::is_directory(git.directory() / path)) {
      found.push_back({key.substr(0, key.rfind('.')), path});
    }
  }
  return found;
}

}  // namespace

Strings submodule_paths(const Git& git) {
  Strings paths;
  for (Submodule& submodule : submodules_of(git)) paths.push_back(std::move(submodule.path));
  return paths;
}

void update_submodules(const Git& git, const fs::path& checkout) {
  for (const auto& [section, path] : submodules_of(git)) {
    const bool borrowed = fs::exists(checkout / path / ".git") &&
                          git.with_setting(section + ".url", checkout / path)
                              .with_setting(section + ".active", "true")
                              .with_setting("protocol.file.allow", "always")
                              .attempt({"submodule", "update", "--quiet", "--checkout", "--", path})
                              .ok();
    if (!borrowed) {
      if (fs::exists(git.directory() / path / ".git")) git.run({"submodule", "sync", "--quiet", "--", path});
      git.run({"submodule", "update", "--quiet", "--init", "--checkout", "--", path});
    }
    update_submodules(git.in(path), checkout / path);
  }
}

void reset_submodules(const Git& git) {
  for (const Submodule& submodule : submodules_of(git)) {
    const Git inner = git.in(submodule.path);
    if (!fs::exists(inner.directory() / ".git")) continue;
    const std::string recorded{
        trim(git.attempt({"rev-parse", "--quiet", "--verify", "HEAD:" + submodule.path}).out)};
    inner.run({"clean", "--quiet", "-ffd"});
    inner.run(
        {"checkout", "--quiet", "--force", "--detach", inner.resolve(recorded).empty() ? "HEAD" : recorded});
    reset_submodules(inner);
  }
}

}  // namespace drudge
