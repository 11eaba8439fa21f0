#include "config/credentials.hpp"

#include "util/json_codec.hpp"
#include "util/patterns.hpp"

namespace drudge {

std::optional<RemoteUrl> parse_remote(std::string_view text) {
  static const Pattern url{
      R"(^(?i:(https?|git)|(?:git\+)?(ssh))://(?:[^/]*@)?(\[[0-9A-Fa-f:]+\]|[\w.-]+)(?::(\d+))?(?:/+([^?#\s]*?))?(?:\.git)?/*$)"};
  static const Pattern scp{R"(^(?:[^/@:]+@)?([\w.-]+):/?([^/\s][^\s]*?)(?:\.git)?/*$)"};
  if (const auto parts = url.search(trim(text))) {
    RemoteUrl remote{lower((*parts)[1] + (*parts)[2]), lower((*parts)[3]), (*parts)[4], (*parts)[5]};
    if (remote.port == (remote.scheme == "http" ? "80" : "443")) remote.port.clear();
    return remote;
  }
  const auto parts = scp.search(trim(text));
  return parts ? std::optional{RemoteUrl{"ssh", lower((*parts)[1]), "", (*parts)[2]}} : std::nullopt;
}

std::optional<std::string> repository_on(const std::string& forge_url, const RemoteUrl& remote) {
  const auto forge = parse_remote(forge_url);
  if (!forge || forge->host != remote.host) return std::nullopt;
  if (!remote.is_http()) return remote.path;
  const std::string prefix = forge->path.empty() ? "" : forge->path + "/";
  if (forge->port != remote.port || !remote.path.starts_with(prefix)) return std::nullopt;
  return remote.path.substr(prefix.size());
}

Strings token_command_of(const Credentials& entry) try {
  const json::Value command = json::from(entry.token_command);
  if (command.is_string() && !trim(command.get_string()).empty())
    return {"sh", "-c", std::string{command.get_string()}};
  return command.is_array() ? json::to<Strings>(command) : Strings{};
} catch (const json::BadValue&) {
  return {};
}

}  // namespace drudge
