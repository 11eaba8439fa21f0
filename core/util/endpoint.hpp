// Hosts and ports, as URLs and allow-lists write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace drudge {

struct Endpoint {
  // In lower case, and without an IPv6 address's brackets. "*.example.com" stands for all below that domain.
  std::string host;
  // 0 for any.
  int port = 0;

  bool is_wildcard() const { return host.starts_with("*."); }
  // Whether it is one of the names by which a program means its own machine.
  bool is_own_machine() const { return host == "localhost" || host == "127.0.0.1" || host == "::1"; }
  bool covers(const Endpoint& other) const;
  std::string text() const;
};

// "host", "host:port" or "[address]:port"; or a URL, whose scheme may imply the port.
std::optional<Endpoint> parse_endpoint(std::string_view text);

}  // namespace drudge
