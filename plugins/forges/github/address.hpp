// Where a GitHub keeps its APIs.
#pragma once

#include <string>

#include "common/text.hpp"

namespace drudge::github {

struct Apis {
  std::string rest;
  std::string graphql;
  // GitHub runs it, and so limits how fast one may write.
  bool is_hosted = false;
};

inline Apis apis_of(const std::string& site) {
  const std::string host = common::lower(common::after(site, "://"));
  if (host == "github.com" || (host.ends_with(".ghe.com") && !common::contains(host, "/")))
    return {"https://api." + host, "https://api." + host + "/graphql", true};
  return {site + "/api/v3", site + "/api/graphql"};
}

}  // namespace drudge::github
