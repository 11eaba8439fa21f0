// What forges and deployment platforms share: how they tell of a service that does not do as asked.
#pragma once

#include "plugin/check/suite.hpp"
#include "plugin/forge.hpp"

namespace drudge::conformance {

// A server on loopback that answers every request with one status, or with 0 refuses every connection. It
// lasts as long as the check's process. Returns its URL.
std::string serve_status(int status);

// Makes the call, which must meet this trouble.
void expect_trouble(const Trial& trial, std::string_view name, forge::TroubleKind kind,
                    const std::function<void()>& call);

struct Refusing {
  const char* name;
  int status;
  forge::TroubleKind kind;
};
inline constexpr Refusing refusing_servers[]{
    {"a server that is down is unavailable", 0, forge::TroubleKind::unavailable},
    {"a server that fails is unavailable", 500, forge::TroubleKind::unavailable},
    {"a refused token is trouble with auth", 401, forge::TroubleKind::auth},
    {"too many requests are rate_limited", 429, forge::TroubleKind::rate_limited}};

}  // namespace drudge::conformance
