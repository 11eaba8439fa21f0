#include "http/origin.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "http/loop.hpp"
#include "util/endpoint.hpp"

namespace drudge::http {
namespace {

bool is_own_name(const std::string& host) {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  const std::string own = lower(name.data());
  return host == own || host == own + ".local";
}

// A page can point a name of its own at this machine, and would then be allowed to read the answers. It
// cannot do that with an address. The port may be a tunnel's.
bool is_known(const std::string& host, const std::string& bound, const Strings& hosts) {
  const auto asked = parse_endpoint(host);
  if (!asked) return false;
  return is_loopback(asked->host) ||
         (!is_loopback(bound) && (is_ip_address(asked->host) || is_own_name(asked->host))) ||
         std::ranges::any_of(
             hosts, [&](const std::string& name) { return parse_endpoint(name)->host == asked->host; });
}

}  // namespace

void check_host_and_origin(const Request& request, const std::string& bound, const Strings& hosts) {
  const std::string host = request.header("host");
  if (!host.empty() && !is_known(host, bound, hosts)) {
    throw Denial{403, fmt::format("the Host header, {}, does not name this machine", clip(host, 80)),
                 Hint{"use the daemon's own address, or add the name to http.hosts in config.toml"}};
  }
  if (!request.headers.contains("origin")) return;
  const std::string origin = lower(request.header("origin"));
  const auto is_origin = [&](const std::string& name) {
    return origin == "http://" + lower(name) || origin == "https://" + lower(name);
  };
  if (!is_origin(host) && std::ranges::none_of(hosts, is_origin))
    throw Denial{403, fmt::format("a page from {} may not call drudge", clip(origin, 80))};
}

}  // namespace drudge::http
