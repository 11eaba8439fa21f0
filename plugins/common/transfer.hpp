// One libcurl transfer, in any protocol. Certificates are always checked, and redirects are never followed.
#pragma once

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

namespace drudge::common {

struct Endpoint {
  std::string url;
  // For the whole transfer.
  std::chrono::milliseconds timeout{};
  // The certificate authorities to trust in place of the system's bundle; empty for that.
  std::string ca_file;
  // Open connections to reuse. libcurl repeats a request when one of them dies, so this is for reads only.
  CURLSH* connections = nullptr;
};

class Transfer {
 public:
  explicit Transfer(const Endpoint& endpoint);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  template <class Value>
  void set(CURLoption option, Value value) {
    check(curl_easy_setopt(handle_.get(), option, value));
  }
  // Throws for an item with a line break, which would begin another header or command.
  void set_list(CURLoption option, const std::vector<std::string>& items);

  // Throws sdk::Failure, which names the host and never the rest of the URL.
  void perform();
  long response_code() const;

 private:
  void check(CURLcode code) const;

  std::string host_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::vector<std::unique_ptr<curl_slist, void (*)(curl_slist*)>> lists_;
  std::unique_ptr<CURL, void (*)(CURL*)> handle_;
};

// Empty when the text is not a URL with a scheme.
std::string host_of(const std::string& url);

}  // namespace drudge::common
