#include "main/address.hpp"

#include "http/loop.hpp"

namespace drudge {

std::vector<Parameter> with_address(Parameter parameter) {
  return {{"host", "The address to listen on; 127.0.0.1 by default"},
          {"port", "3737 by default; 0 picks a free one"},
          {"allow_remote", "Allow a host that other machines can reach"},
          std::move(parameter)};
}

Address address_of(const Listen& given, const Address& usual) {
  if (given.port && (*given.port < 0 || *given.port > UINT16_MAX))
    throw Invalid{"--port must be between 0 and 65535", Hint{"0 picks a free one"}};
  if (given.host && !http::is_loopback(*given.host) && !given.allow_remote) {
    throw Invalid{fmt::format("--host {} would let other machines reach drudge", clip(*given.host, 80)),
                  Hint{"add --allow-remote if that is what you want"}};
  }
  return {given.host.value_or(usual.host), given.port.value_or(usual.port)};
}

}  // namespace drudge
