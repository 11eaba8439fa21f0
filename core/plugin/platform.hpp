// A deployment plugin with its options, typed. docs/plugins.md describes the requests.
#pragma once

#include "model/shipping.hpp"
#include "plugin/forge.hpp"
#include "plugin/options.hpp"

namespace drudge {

struct PlatformAddress {
  // With no slash at the end.
  std::string url;
  std::string token;
  fs::path ca_file;
};
BOOST_DESCRIBE_STRUCT(PlatformAddress, (), (url, token, ca_file))

struct FoundDeployment {
  std::string id;
  DeploymentState state = DeploymentState::building;
  // Its page, for a person.
  std::string url;
};
BOOST_DESCRIBE_STRUCT(FoundDeployment, (), (id, state, url))

class Platform {
 public:
  // Throws json::BadValue, whose key starts with `table`, for an option that is wrong.
  Platform(Plugin plugin, const Options& given, const std::string& table);

  const std::string& public_url() const { return public_url_; }

  // These throw ForgeFailure, with the same kinds of trouble as a forge's. No text from them holds the token.
  std::optional<FoundDeployment> find(const PlatformAddress& address, const Commit& commit) const;
  std::string log(const PlatformAddress& address, const std::string& id) const;

 private:
  Plugin plugin_;
  Options options_;
  std::string public_url_;
};

}  // namespace drudge
