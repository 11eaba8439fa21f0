#include "forge_api.hpp"

#include <ctime>
#include <thread>

#include "text.hpp"

namespace drudge::common {
namespace {
using namespace std::chrono_literals;
using sdk::Trouble;
using sdk::Value;
using sdk::View;

constexpr std::chrono::milliseconds request_time = 45s;
constexpr int most_pages = 1000;
constexpr int most_redirects = 5;
constexpr double default_wait = 60;

using Url = std::unique_ptr<CURLU, void (*)(CURLU*)>;

// `reference` may be relative to `base`. Null when either is bad.
Url parse_url(const std::string& base, const std::string& reference = "") {
  Url url{curl_url(), curl_url_cleanup};
  if (curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK ||
      (!reference.empty() && curl_url_set(url.get(), CURLUPART_URL, reference.c_str(), 0) != CURLUE_OK)) {
    url.reset();
  }
  return url;
}

std::string part_of(const Url& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (!url || curl_url_get(url.get(), part, &text, flags) != CURLUE_OK) return "";
  return std::unique_ptr<char, void (*)(void*)>{text, curl_free}.get();
}

std::string origin_of(const Url& url) {
  return lower(part_of(url, CURLUPART_SCHEME) + "://" + part_of(url, CURLUPART_HOST) + ":" +
               part_of(url, CURLUPART_PORT, CURLU_DEFAULT_PORT));
}

// The target of rel="next" in a Link header.
std::string next_link(std::string_view links) {
  while (contains(links, "<")) {
    links = after(links, "<");
    const std::string_view parameters = after(links, ">");
    if (contains_any(parameters.substr(0, parameters.find('<')), {R"(rel="next")", "rel=next"}))
      return std::string{links.substr(0, links.find('>'))};
  }
  return "";
}

bool redirects(const HttpResponse& response) {
  return response.status / 100 == 3 && response.headers.contains("location");
}

std::int64_t integer_of(const std::string& text) { return std::strtoll(text.c_str(), nullptr, 10); }

double http_date(const std::string& text) {
  return static_cast<double>(std::max<std::time_t>(0, curl_getdate(text.c_str(), nullptr)));
}

std::string quota_header(const Response& response, const std::string& name) {
  const std::string value = response.header("x-ratelimit-" + name);
  return value.empty() ? response.header("ratelimit-" + name) : value;
}

std::string words_of(View said) {
  if (said.is_text()) return std::string{said.text()};
  if (said["message"]) return words_of(said["message"]);
  std::string words;
  for (const View item : said.items()) words.append(words.empty() ? "" : "; ").append(words_of(item));
  return said.is_object() ? boost::json::serialize(said.members()) : words;
}

HttpRequest with_body(const std::string& method, const sdk::Object& body) {
  return {method, {{"Content-Type", "application/json"}}, body.empty() ? "" : boost::json::serialize(body)};
}

}  // namespace

std::string escape(std::string_view text) {
  if (text.empty()) return "";
  char* escaped = curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size()));
  if (escaped == nullptr) throw std::bad_alloc{};
  return std::unique_ptr<char, void (*)(void*)>{escaped, curl_free}.get();
}

std::string escape_path(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return escape(text);
  return escape(text.substr(0, slash)) + "/" + escape_path(text.substr(slash + 1));
}

double seconds_of(std::string_view time) {
  const std::string text{time};
  std::tm parts{};
  char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) return 0;
  double fraction = 0;
  if (*rest == '.') {
    for (double unit = 0.1; is_one_of(*++rest, "0123456789"); unit /= 10) fraction += unit * (*rest - '0');
  }
  std::tm zone{};
  strptime(rest, "%z", &zone);
  return std::max(0.0, static_cast<double>(timegm(&parts) - zone.tm_gmtoff) + fraction);
}

double seconds_now() {
  return std::chrono::duration<double>{std::chrono::system_clock::now().time_since_epoch()}.count();
}

std::string Response::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string Response::message() const {
  if (!json.is_object()) return contains(header("content-type"), "html") ? "" : std::string{trim(body)};
  std::string all;
  for (const char* key : {"message", "error", "error_description", "errors"}) {
    const std::string words = words_of((*this)[key]);
    if (!words.empty()) all.append(all.empty() ? "" : ": ").append(words);
  }
  return all;
}

ForgeApi::ForgeApi(const sdk::Call& call, View address, Dialect dialect)
    : dialect_{std::move(dialect)},
      name_{address["repository"].text()},
      token_{address["token"].text()},
      ca_file_{address["ca_file"].text()},
      deadline_{std::chrono::steady_clock::now() + std::chrono::milliseconds{call.timeout_ms()}},
      cache_{address["cache"].text(), dialect_.root + dialect_.repository},
      connections_{curl_share_init(), curl_share_cleanup} {
  curl_share_setopt(connections_.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
}

std::string ForgeApi::url_of(const std::string& path) const {
  return path.starts_with('/') ? dialect_.root + path : path;
}

HttpResponse ForgeApi::transfer(const std::string& url, const HttpRequest& request, Effect effect) {
  auto left = std::chrono::floor<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
  if (left <= 0ms)
    throw Trouble{Trouble::unavailable, host_of(url) + " is too slow: the call ran out of time"};
  if (!request.keeps_end) left = std::min(left, request_time);
  try {
    return send_http({url, left, ca_file_, effect == Effect::read ? connections_.get() : nullptr}, request);
  } catch (const sdk::Failure& failure) {
    throw Trouble{Trouble::unavailable, std::string{"no answer from "} + failure.what(), failure.hint};
  }
}

Response ForgeApi::send(const std::string& path, HttpRequest request, Effect effect) {
  const std::string url = url_of(path);
  const Url parsed = parse_url(url);
  if (!is_http_url(url))
    throw Trouble{Trouble::auth, "the forge's address must start with https:// or http://"};
  if (origin_of(parsed) != origin_of(parse_url(dialect_.root))) {
    throw Trouble{
        Trouble::unavailable,
        host_of(dialect_.root) + " links to " + origin_of(parsed) + ", which does not get its token",
        "use the address by which the forge knows itself, or correct that in its settings"};
  }
  request.headers.insert(dialect_.headers.begin(), dialect_.headers.end());
  if (!token_.empty()) request.headers["Authorization"] = "Bearer " + token_;

  const ForgeCache::Turn turn{cache_, deadline_};
  const bool is_paced = effect == Effect::write && dialect_.write_gap > 0;
  if (is_paced) {
    const Value last = cache_.get("last write");
    const double wait = View{last}["at"].number() + dialect_.write_gap - seconds_now();
    std::this_thread::sleep_for(std::chrono::duration<double>{std::clamp(wait, 0.0, dialect_.write_gap)});
    cache_.put("last write", sdk::Object{{"at", seconds_now()}});
  }
  last_status_ = 0;
  Response response{transfer(url, request, effect), request.method + " " + part_of(parsed, CURLUPART_PATH)};
  response.json = sdk::parse(response.body);
  last_status_ = response.status;
  server_time_ = http_date(response.header("date"));
  note_quota(response);
  return response;
}

void ForgeApi::note_quota(const Response& response) {
  const Quota quota{integer_of(quota_header(response, "remaining")),
                    integer_of(quota_header(response, "limit")),
                    static_cast<double>(integer_of(quota_header(response, "reset")))};
  if (quota.limit > 0) quotas_[quota_header(response, "resource")] = quota;
}

Value ForgeApi::rate() const {
  const auto nearest = std::ranges::min_element(quotas_, {}, [](const auto& entry) {
    return static_cast<double>(entry.second.remaining) / static_cast<double>(entry.second.limit);
  });
  if (nearest == quotas_.end()) return nullptr;
  const Quota& quota = nearest->second;
  return sdk::Object{{"remaining", quota.remaining}, {"limit", quota.limit}, {"reset_at", quota.reset_at}};
}

Trouble ForgeApi::trouble(Trouble::Kind kind, const Response& response, const std::string& hint) const {
  const std::string said = response.message();
  return {kind,
          host_of(dialect_.root) + " answered " + std::to_string(response.status) + " to " +
              response.request + (said.empty() ? "" : ": " + said),
          hint};
}

Trouble ForgeApi::rate_limit(const Response& response) const {
  const std::string retry_after = response.header("retry-after");
  // A moment is the forge's, whose clock may differ from ours.
  const double its_now = server_time_ > 0 ? server_time_ : seconds_now();
  double wait = default_wait;
  if (!retry_after.empty()) {
    wait = contains(retry_after, ":") ? http_date(retry_after) - its_now
                                      : static_cast<double>(integer_of(retry_after));
  } else if (quota_header(response, "remaining") == "0" && !quota_header(response, "reset").empty()) {
    wait = static_cast<double>(integer_of(quota_header(response, "reset"))) - its_now;
  }
  Trouble limited = trouble(Trouble::rate_limited, response);
  limited.retry_at = seconds_now() + std::max(wait, 1.0);
  return limited;
}

Trouble ForgeApi::unseen_repository() const {
  return {Trouble::auth, host_of(dialect_.root) + " has no repository " + name_ + " that the token can see",
          "check the remote's address, and what the token may reach"};
}

Response ForgeApi::screened(Response response) const {
  const int status = response.status;
  if (status == 429 || (status == 403 && (response.headers.contains("retry-after") ||
                                          quota_header(response, "remaining") == "0" ||
                                          contains(lower(response.message()), "rate limit")))) {
    throw rate_limit(response);
  }
  if (status >= 500 || status == 408) throw trouble(Trouble::unavailable, response);
  if (status == 401) throw trouble(Trouble::auth, response, "give drudge a token that is still valid");
  if (redirects(response)) {
    const std::string target = response.header("location");
    throw Trouble{Trouble::auth,
                  host_of(dialect_.root) + " redirects " + response.request + " to " +
                      target.substr(0, target.find('?')) + ", so " + name_ +
                      " or the forge may have moved, and a token never follows a redirect",
                  "set the remote and the credentials to the new address"};
  }
  if (response.ok() && response.json.is_null() && !trim(response.body).empty() &&
      trim(response.body) != "null") {
    throw Trouble{Trouble::unavailable,
                  host_of(dialect_.root) + " did not answer " + response.request + " with JSON",
                  "check the forge's kind and address, and any proxy in front of it"};
  }
  return response;
}

Response ForgeApi::try_get(const std::string& path) {
  const std::string key = "GET " + url_of(path);
  const Value stored = fresh_ ? Value{} : cache_.get(key);
  const View kept{stored};
  HttpRequest request;
  if (kept["etag"]) request.headers["If-None-Match"] = kept["etag"].text();
  Response response = screened(send(path, request, Effect::read));
  if (response.status == 304 && kept) {
    response.status = 200;
    response.json = kept["json"].copy();
    if (!response.headers.contains("link")) response.headers["link"] = kept["link"].text();
  } else if (response.status == 200 && response.headers.contains("etag")) {
    cache_.put(key, sdk::Object{{"etag", response.header("etag")},
                                {"link", response.header("link")},
                                {"json", response.json}});
  }
  return response;
}

Response ForgeApi::try_write(const std::string& method, const std::string& path, const sdk::Object& body) {
  return screened(send(path, with_body(method, body), Effect::write));
}

Response ForgeApi::try_query(const std::string& path, const sdk::Object& body) {
  return screened(send(path, with_body("POST", body), Effect::read));
}

void ForgeApi::require_repository() {
  if (!repository_seen_ && try_get(dialect_.repository).status == 404) throw unseen_repository();
  repository_seen_ = true;
}

Response ForgeApi::checked(Response response) {
  if (response.ok()) return response;
  if (response.status == 404 || response.status == 410) {
    require_repository();
    throw trouble(Trouble::not_found, response);
  }
  throw trouble(Trouble::rejected, response, response.status == 403 ? "check what the token may do" : "");
}

Value ForgeApi::find(const std::string& path) {
  Response response = try_get(path);
  if (response.status != 404) return checked(std::move(response)).json;
  require_repository();
  return nullptr;
}

// Some lists tell only their length.
std::string ForgeApi::next_page(const Response& page, const std::string& path, int number,
                                std::size_t count) const {
  const std::string link = next_link(page.header("link"));
  if (!link.empty()) return part_of(parse_url(url_of(path), link), CURLUPART_URL);
  if (!page.header("link").empty() || std::cmp_less_equal(integer_of(page.header("x-total-count")), count))
    return "";
  return path + (contains(path, "?") ? "&" : "?") + "page=" + std::to_string(number + 1);
}

sdk::Array ForgeApi::list(Response first, const std::string& path, const Paging& paging) {
  sdk::Array all;
  Response page = checked(std::move(first));
  for (int number = 1; number <= most_pages; ++number) {
    const View items = paging.member.empty() ? View{page.json} : page[paging.member];
    if (items.is_object())
      throw Trouble{Trouble::unavailable, "the answer to " + page.request + " is not a list"};
    for (const Value& item : items.items()) {
      if (paging.past && paging.past(item)) return all;
      all.push_back(item);
    }
    const std::string next = next_page(page, path, number, all.size());
    if (next.empty() || items.items().empty() || all.size() >= paging.most) return all;
    page = checked(try_get(next));
  }
  throw Trouble{Trouble::rejected, "the answer to " + page.request + " has too many pages"};
}

std::string ForgeApi::download(const std::string& path) {
  const HttpRequest request{.largest_response = std::size_t{64} << 20U, .keeps_end = true};
  std::string url = url_of(path);
  Response first = send(path, request, Effect::read);
  if (!first.ok() && !redirects(first)) checked(screened(first));
  HttpResponse response = std::move(first);
  // What befalls the other host says nothing about the forge.
  try {
    for (int count = 0; redirects(response) && count < most_redirects; ++count) {
      url = part_of(parse_url(url, response.headers["location"]), CURLUPART_URL);
      response = transfer(url, request, Effect::read);
    }
  } catch (const Trouble& failure) {
    throw Trouble{Trouble::rejected, std::string{"cannot fetch the log: "} + failure.what(), failure.hint};
  }
  if (response.ok()) return std::move(response.body);
  throw Trouble{response.status == 404 ? Trouble::not_found : Trouble::rejected,
                "cannot fetch the log: " + host_of(url) + " answered " + std::to_string(response.status)};
}

Value ForgeApi::remember(const std::string& key, const std::string& fingerprint,
                         const std::function<Value()>& read) {
  if (fingerprint.empty()) return read();
  const std::string mark = digest(fingerprint);
  const Value stored = fresh_ ? Value{} : cache_.get(key);
  if (View{stored}["mark"].text() == mark) return View{stored}["value"].copy();
  Value value = read();
  cache_.put(key, sdk::Object{{"mark", mark}, {"value", value}});
  return value;
}

}  // namespace drudge::common
