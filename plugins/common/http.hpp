// One HTTP request, and its whole response.
#pragma once

#include <map>

#include "transfer.hpp"

namespace drudge::common {

using Headers = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "GET";
  Headers headers;
  std::string body;
  // A longer response is a failure.
  std::size_t largest_response = std::size_t{32} << 20U;
  // A longer response loses its start instead.
  bool keeps_end = false;
};

struct HttpResponse {
  int status = 0;
  // By their names in lower case. The values of a repeated one are joined by commas.
  Headers headers;
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
};

bool is_http_url(const std::string& url);

// Returns a response of any status, a redirect too. Throws sdk::Failure when none comes in time.
HttpResponse send_http(const Endpoint& endpoint, const HttpRequest& request);

}  // namespace drudge::common
