// Where the daemon listens, as the commands that start one are told.
#pragma once

#include "commands/command.hpp"

namespace drudge {

struct Address {
  std::string host = "127.0.0.1";
  int port = 3737;
};
BOOST_DESCRIBE_STRUCT(Address, (), (host, port))

struct Listen {
  std::optional<std::string> host;
  std::optional<int> port;
  bool allow_remote = false;
};
BOOST_DESCRIBE_STRUCT(Listen, (), (host, port, allow_remote))

// Those of Listen, and one more.
std::vector<Parameter> with_address(Parameter parameter);
// Throws Invalid.
Address address_of(const Listen& given, const Address& usual = {});

}  // namespace drudge
