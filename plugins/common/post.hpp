// What the notifiers that speak HTTP share. Each has the options `url` and `ca_file`.
#pragma once

#include <drudge/plugin.hpp>

#include "http.hpp"

namespace drudge::common {

inline sdk::Object url_problems(sdk::View options) {
  const std::string url{options["url"].text()};
  if (is_http_url(url)) return {};
  return {{"url", url.empty() ? "is needed" : "must be a URL that starts with https:// or http://"}};
}

// `path` follows the option `url`. Throws sdk::Failure unless the status is one of success.
inline HttpResponse post_json(const sdk::Call& call, sdk::View options, const sdk::Object& body,
                              Headers headers = {}, std::string_view path = "") {
  std::string url{options["url"].text()};
  if (!path.empty() && url.ends_with('/')) url.pop_back();
  headers["Content-Type"] = "application/json";
  HttpResponse response = send_http({url.append(path), std::chrono::milliseconds{call.timeout_ms()},
                                     std::string{options["ca_file"].text()}},
                                    {"POST", std::move(headers), boost::json::serialize(body)});
  if (response.ok()) return response;
  const bool redirects = response.status / 100 == 3 && response.headers.contains("location");
  throw sdk::Failure{host_of(url) + " answered " + std::to_string(response.status) +
                         (response.body.empty() || redirects ? "" : ": " + response.body),
                     redirects ? "redirects are not followed, so set url to the final address" : ""};
}

}  // namespace drudge::common
