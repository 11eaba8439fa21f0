#include "util/endpoint.hpp"

#include <charconv>

#include "util/text.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_host = 253;
constexpr int last_port = 65535;

bool is_made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.size() <= longest_host &&
         text.find_first_not_of(letters) == std::string_view::npos;
}

}  // namespace

bool Endpoint::covers(const Endpoint& other) const {
  return (port == 0 || port == other.port) &&
         (is_wildcard() ? other.host.ends_with(host.substr(1)) : host == other.host);
}

std::string Endpoint::text() const {
  const std::string name = contains(host, ":") ? "[" + host + "]" : host;
  return port == 0 ? name : fmt::format("{}:{}", name, port);
}

std::optional<Endpoint> parse_endpoint(std::string_view text) {
  Endpoint endpoint;
  if (const auto scheme_end = text.find("://"); scheme_end != std::string_view::npos) {
    endpoint.port = lower(text.substr(0, scheme_end)) == "https" ? 443 : 80;
    text.remove_prefix(scheme_end + 3);
    text = text.substr(0, text.find_first_of("/?#"));
    text.remove_prefix(text.rfind('@') + 1);
  }
  if (const auto colon = text.rfind(':'); colon != std::string_view::npos && !text.ends_with(']')) {
    const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), endpoint.port);
    if (error != std::errc{} || end != text.end() || endpoint.port < 1 || endpoint.port > last_port)
      return std::nullopt;
    text = text.substr(0, colon);
  }
  const bool is_address = text.starts_with('[') && text.ends_with(']');
  endpoint.host = lower(is_address ? text.substr(1, text.size() - 2) : text);
  if (endpoint.host.ends_with('.')) endpoint.host.pop_back();
  const bool is_valid =
      is_address ? is_made_of(endpoint.host, "0123456789abcdef:.")
                 : is_made_of(std::string_view{endpoint.host}.substr(endpoint.is_wildcard() ? 2 : 0),
                              "abcdefghijklmnopqrstuvwxyz0123456789-._");
  return is_valid ? std::optional{endpoint} : std::nullopt;
}

}  // namespace drudge
