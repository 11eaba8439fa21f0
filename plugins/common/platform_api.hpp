// A hosting platform's JSON API for the length of one call.
#pragma once

#include "forge_json.hpp"

namespace drudge::common {

class PlatformApi {
 public:
  // `headers` carry the token.
  PlatformApi(const sdk::Call& call, sdk::View platform, Headers headers);

  // These throw sdk::Trouble unless the answer is JSON with a status of success.
  sdk::Value get(const std::string& path) const { return send(path, {"GET", headers_}); }
  sdk::Value post(const std::string& path, const sdk::Object& body) const;

 private:
  sdk::Value send(const std::string& path, const HttpRequest& request) const;

  std::string url_;
  std::string ca_file_;
  Headers headers_;
  std::chrono::steady_clock::time_point deadline_;
};

// The problem of each of these options that is empty.
sdk::Object needed(sdk::View options, std::initializer_list<const char*> names);

}  // namespace drudge::common
