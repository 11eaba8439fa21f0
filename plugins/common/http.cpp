#include "http.hpp"

#include <drudge/plugin.hpp>

#include "text.hpp"

namespace drudge::common {
namespace {

struct Receiver {
  std::size_t largest;
  bool keeps_end;
  HttpResponse response;
  bool overflowed = false;

  static std::size_t take_body(char* bytes, std::size_t, std::size_t count, void* self) {
    auto& receiver = *static_cast<Receiver*>(self);
    if (receiver.keeps_end && receiver.response.body.size() + count > receiver.largest)
      receiver.response.body.erase(0, receiver.largest / 4 + count);
    receiver.overflowed = receiver.response.body.size() + count > receiver.largest;
    if (receiver.overflowed) return 0;
    receiver.response.body.append(bytes, count);
    return count;
  }

  static std::size_t take_header(char* bytes, std::size_t, std::size_t count, void* self) {
    Headers& headers = static_cast<Receiver*>(self)->response.headers;
    const std::string_view line{bytes, count};
    // A proxy's answer, or a provisional one, comes before the real one.
    if (line.starts_with("HTTP/")) {
      headers.clear();
    } else if (contains(line, ":")) {
      std::string& value = headers[lower(line.substr(0, line.find(':')))];
      value.append(value.empty() ? "" : ", ").append(trim(after(line, ":")));
    }
    return count;
  }
};

}  // namespace

bool is_http_url(const std::string& url) {
  return (lower(url).starts_with("http://") || lower(url).starts_with("https://")) && !host_of(url).empty();
}

HttpResponse send_http(const Endpoint& endpoint, const HttpRequest& request) {
  Transfer transfer{endpoint};
  transfer.set(CURLOPT_PROTOCOLS_STR, "http,https");
  transfer.set(CURLOPT_USERAGENT, "drudge/" DRUDGE_VERSION);
  transfer.set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method != "GET") {
    transfer.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    transfer.set(CURLOPT_POSTFIELDS, request.body.data());
  }
  // The empty header keeps libcurl from asking leave before it sends a large body.
  std::vector<std::string> headers{"Expect:"};
  for (const auto& [name, value] : request.headers) headers.emplace_back(name).append(": ").append(value);
  transfer.set_list(CURLOPT_HTTPHEADER, headers);

  Receiver receiver{request.largest_response, request.keeps_end};
  transfer.set(CURLOPT_WRITEFUNCTION, &Receiver::take_body);
  transfer.set(CURLOPT_WRITEDATA, &receiver);
  transfer.set(CURLOPT_HEADERFUNCTION, &Receiver::take_header);
  transfer.set(CURLOPT_HEADERDATA, &receiver);
  try {
    transfer.perform();
  } catch (const sdk::Failure&) {
    if (!receiver.overflowed) throw;
    throw sdk::Failure{
        host_of(endpoint.url) + " answered with more than " + std::to_string(receiver.largest) + " bytes",
        ""};
  }
  receiver.response.status = static_cast<int>(transfer.response_code());
  return std::move(receiver.response);
}

}  // namespace drudge::common
