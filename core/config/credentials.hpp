// Which forge a git remote belongs to, and so which token it may get.
#pragma once

#include "config/settings.hpp"

namespace drudge {

struct RemoteUrl {
  // In lower case. "ssh" also for `git@host:path`.
  std::string scheme;
  std::string host;
  // Empty for the scheme's own.
  std::string port;
  // With no slash at either end, and no ".git".
  std::string path;

  bool is_http() const { return scheme == "http" || scheme == "https"; }
  // The address of the host's web pages, as far as this can tell.
  std::string origin() const {
    return is_http() ? fmt::format("{}://{}{}{}", scheme, host, port.empty() ? "" : ":", port)
                     : "https://" + host;
  }
  std::string web_url() const { return path.empty() ? origin() : origin() + "/" + path; }
};

// Nothing for a path on this machine.
std::optional<RemoteUrl> parse_remote(std::string_view text);

// The remote's repository, as the forge at `forge_url` names it; nothing when the remote is not on that
// forge.
std::optional<std::string> repository_on(const std::string& forge_url, const RemoteUrl& remote);

// Empty when the entry has none, or a wrong one.
Strings token_command_of(const Credentials& entry);

}  // namespace drudge
