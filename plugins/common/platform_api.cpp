#include "platform_api.hpp"

#include <cstdlib>

namespace drudge::common {
namespace {
using sdk::Trouble;

Trouble::Kind kind_of(int status) {
  if (status == 429) return Trouble::rate_limited;
  if (status == 401 || status == 403) return Trouble::auth;
  if (status == 404) return Trouble::not_found;
  return status >= 500 || status == 408 ? Trouble::unavailable : Trouble::rejected;
}

}  // namespace

PlatformApi::PlatformApi(const sdk::Call& call, sdk::View platform, Headers headers)
    : url_{platform["url"].text()},
      ca_file_{platform["ca_file"].text()},
      headers_{std::move(headers)},
      deadline_{std::chrono::steady_clock::now() + std::chrono::milliseconds{call.timeout_ms()}} {}

sdk::Value PlatformApi::post(const std::string& path, const sdk::Object& body) const {
  HttpRequest request{"POST", headers_, boost::json::serialize(body)};
  request.headers["Content-Type"] = "application/json";
  return send(path, request);
}

sdk::Value PlatformApi::send(const std::string& path, const HttpRequest& request) const {
  using std::chrono::milliseconds;
  const auto left = std::chrono::ceil<milliseconds>(deadline_ - std::chrono::steady_clock::now());
  HttpResponse response = send_http({url_ + path, std::max(left, milliseconds{1}), ca_file_}, request);
  sdk::Value answer = sdk::parse(response.body);
  if (response.ok() && !answer.is_null()) return answer;
  if (response.ok()) throw Trouble{Trouble::unavailable, host_of(url_) + " did not answer with JSON"};
  const std::string_view words = sdk::View{answer}["error"]["message"].text();
  Trouble trouble{kind_of(response.status), host_of(url_) + " answered " + std::to_string(response.status) +
                                                ": " + (words.empty() ? response.body : std::string{words})};
  if (const double wait = std::strtod(response.headers["retry-after"].c_str(), nullptr); wait > 0)
    trouble.retry_at = seconds_now() + wait;
  throw Trouble{trouble};
}

sdk::Object needed(sdk::View options, std::initializer_list<const char*> names) {
  sdk::Object problems;
  for (const char* name : names) {
    if (trim(options[name].text()).empty()) problems[name] = "is needed";
  }
  return problems;
}

}  // namespace drudge::common
