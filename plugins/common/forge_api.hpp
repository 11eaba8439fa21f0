// A forge's HTTP API for the length of one call: the token, conditional requests, pages, the quota, and what
// each failure means. The token goes only to the API's own origin.
#pragma once

#include <drudge/forge.hpp>
#include <functional>

#include "forge_cache.hpp"
#include "http.hpp"

namespace drudge::common {

// For one segment of a path, or one value in a query.
std::string escape(std::string_view text);
// The same, but slashes stay.
std::string escape_path(std::string_view text);
// "2026-10-22T10:03:21.5+02:00" as seconds since 1970; 0 for anything else.
double seconds_of(std::string_view time);
double seconds_now();

struct Response : HttpResponse {
  // "GET /path", for messages.
  std::string request;
  sdk::Value json;

  sdk::View operator[](std::string_view key) const { return sdk::View{json}[key]; }
  std::string header(const std::string& name) const;
  // The forge's own words for a failure.
  std::string message() const;
};

struct Paging {
  // The member that holds the list, when the page is an object.
  std::string member;
  // Reading ends with the page that brings so many items, or at the first item that is `past` the end.
  std::size_t most = SIZE_MAX;
  std::function<bool(sdk::View)> past;
};

class ForgeApi {
 public:
  struct Dialect {
    // A path that is not a URL follows this.
    std::string root;
    // The repository's own path in the API.
    std::string repository;
    Headers headers;
    // The least time between two writes, in seconds.
    double write_gap = 0;
  };
  ForgeApi(const sdk::Call& call, sdk::View address, Dialect dialect);

  // From now on, nothing that was kept stands in for a read.
  void read_afresh() { fresh_ = true; }

  // These return any response that is about the thing asked for. They throw sdk::Trouble for one that holds
  // for every request: no answer, a server's error, a rate limit, a bad token, a redirect.
  Response try_get(const std::string& path);
  Response try_write(const std::string& method, const std::string& path, const sdk::Object& body = {});
  // A read that has a body.
  Response try_query(const std::string& path, const sdk::Object& body);

  // Throws sdk::Trouble unless the response is one of success.
  Response checked(Response response);
  sdk::Value get(const std::string& path) { return checked(try_get(path)).json; }
  sdk::Value write(const std::string& method, const std::string& path, const sdk::Object& body = {}) {
    return checked(try_write(method, path, body)).json;
  }
  // Null when it is not there, though the repository is.
  sdk::Value find(const std::string& path);
  sdk::Array list(const std::string& path, const Paging& paging = {}) {
    return list(try_get(path), path, paging);
  }
  sdk::Array list(Response first, const std::string& path, const Paging& paging = {});
  // Plain text, of which a very long one loses its start. Redirects are followed without the token.
  std::string download(const std::string& path);

  // What `read` gave when `fingerprint` was last the same. With an empty one, it always reads.
  sdk::Value remember(const std::string& key, const std::string& fingerprint,
                      const std::function<sdk::Value()>& read);
  ForgeCache& cache() { return cache_; }

  // Throws sdk::Trouble if the token cannot see the repository, which forges answer as if a thing were
  // missing.
  void require_repository();
  sdk::Trouble unseen_repository() const;
  sdk::Trouble rate_limit(const Response& response) const;
  sdk::Trouble trouble(sdk::Trouble::Kind kind, const Response& response, const std::string& hint = "") const;

  // The forge's own clock at its last response.
  double server_time() const { return server_time_; }
  int last_status() const { return last_status_; }
  sdk::Value rate() const;

 private:
  enum class Effect { read, write };
  struct Quota {
    std::int64_t remaining = 0;
    std::int64_t limit = 0;
    double reset_at = 0;
  };

  std::string url_of(const std::string& path) const;
  HttpResponse transfer(const std::string& url, const HttpRequest& request, Effect effect);
  Response send(const std::string& path, HttpRequest request, Effect effect);
  void note_quota(const Response& response);
  Response screened(Response response) const;
  std::string next_page(const Response& page, const std::string& path, int number, std::size_t count) const;

  Dialect dialect_;
  std::string name_;
  std::string token_;
  std::string ca_file_;
  Moment deadline_;
  ForgeCache cache_;
  std::unique_ptr<CURLSH, CURLSHcode (*)(CURLSH*)> connections_;
  std::map<std::string, Quota> quotas_;
  double server_time_ = 0;
  int last_status_ = 0;
  bool fresh_ = false;
  bool repository_seen_ = false;
};

}  // namespace drudge::common
