#include "common/needs.hpp"

namespace drudge::common {
using namespace sdk;
namespace {

Object file(std::string_view role, const Folder& folder, const std::string& name, const Strings& keys) {
  return {{"role", role},
          {"path", (folder / name).native()},
          {"inside", (folder.inside / name).native()},
          {"keys", to_array(keys)}};
}

}  // namespace

Folder::Folder(View env, const std::string& moved_by, const fs::path& top, const fs::path& below)
    : path{env[moved_by].text()}, inside{below.empty() ? top : top / below} {
  if (path.empty() && !env["HOME"].text().empty()) path = env["HOME"].text() / top;
  if (!path.empty()) path = fs::absolute(path / below);
}

void Needs::keep(const Folder& folder, std::string_view conversations) {
  files_.push_back(
      Object{{"role", "state"}, {"inside", folder.inside.native()}, {"conversations", conversations}});
}

void Needs::settings(const Folder& folder, const Strings& names, const Strings& keys) {
  for (const std::string& name : names) files_.push_back(file("settings", folder, name, keys));
}

void Needs::login(const Folder& folder, const std::string& name, const Strings& keys) {
  files_.push_back(file("login", folder, name, keys));
}

void Needs::show(std::string_view path) {
  if (path.starts_with('/')) files_.push_back(Object{{"role", "shown"}, {"path", path}});
}

void Needs::bills(std::string_view kind, const std::string& why) {
  if (billing_.empty()) billing_ = {{"kind", kind}, {"why", why}};
}

Object Needs::added_to(Object traits) const {
  traits["variables"] = to_array(variables);
  traits["locations"] = to_array(locations);
  traits["hosts"] = to_array(hosts);
  traits["provider"] = provider;
  traits["files"] = files_;
  traits["billing"] = billing_;
  return traits;
}

fs::path find_kept(View request, std::string_view folder, std::string_view ending) {
  return find_ending(request["kept"][folder].text(), ending);
}

}  // namespace drudge::common
