#include "transfer.hpp"

#include <drudge/plugin.hpp>

#include "text.hpp"

namespace drudge::common {
namespace {

CURL* new_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* handle = started == CURLE_OK ? curl_easy_init() : nullptr;
  if (handle == nullptr) throw std::runtime_error{"cannot start libcurl"};
  return handle;
}

std::string next_step(CURLcode code) {
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION: return "if a private authority signed its certificate, set ca_file";
    case CURLE_SSL_CACERT_BADFILE: return "correct ca_file";
    case CURLE_LOGIN_DENIED: return "correct the user's name or the password";
    default: return "";
  }
}

}  // namespace

std::string host_of(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed{curl_url(), curl_url_cleanup};
  char* host = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl_url_get(parsed.get(), CURLUPART_HOST, &host, 0) != CURLUE_OK) {
    return "";
  }
  return std::unique_ptr<char, void (*)(void*)>{host, curl_free}.get();
}

Transfer::Transfer(const Endpoint& endpoint)
    : host_{host_of(endpoint.url)}, handle_{new_handle(), curl_easy_cleanup} {
  set(CURLOPT_ERRORBUFFER, error_.data());
  set(CURLOPT_URL, endpoint.url.c_str());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(endpoint.timeout.count()));
  // Otherwise a name server that does not answer holds the call past its deadline.
  set(CURLOPT_QUICK_EXIT, 1L);
  if (!endpoint.ca_file.empty()) set(CURLOPT_CAINFO, endpoint.ca_file.c_str());
  if (endpoint.connections != nullptr) set(CURLOPT_SHARE, endpoint.connections);
}

void Transfer::set_list(CURLoption option, const std::vector<std::string>& items) {
  auto& list = lists_.emplace_back(nullptr, curl_slist_free_all);
  for (const std::string& item : items) {
    if (contains_any(item, {"\r", "\n"})) throw std::runtime_error{"a header cannot hold a line break"};
    curl_slist* longer = curl_slist_append(list.get(), item.c_str());
    if (longer == nullptr) throw std::bad_alloc{};
    if (!list) list.reset(longer);
  }
  set(option, list.get());
}

void Transfer::perform() { check(curl_easy_perform(handle_.get())); }

long Transfer::response_code() const {
  long code = 0;
  check(curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &code));
  return code;
}

void Transfer::check(CURLcode code) const {
  if (code == CURLE_OK) return;
  throw sdk::Failure{host_ + ": " + (error_.front() != '\0' ? error_.data() : curl_easy_strerror(code)),
                     next_step(code)};
}

}  // namespace drudge::common
