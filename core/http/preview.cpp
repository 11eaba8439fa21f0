// dashboard preview
#include <algorithm>

#include "commands/define.hpp"
#include "http/commands.hpp"
#include "http/tokens.hpp"
#include "http/wire.hpp"
#include "session/daemon_record.hpp"
#include "util/sockets.hpp"

namespace drudge::http {
namespace {

constexpr Duration patience = 10s;

struct Preview {
  std::string url;
  std::string status = "planned";
  int offset = 0;
  int limit = 50;
};
BOOST_DESCRIBE_STRUCT(Preview, (), (url, status, offset, limit))

struct Window {
  std::string url;
  unsigned http_status = 0;
  std::string content_type;
  std::string status_filter;
  int offset = 0;
  int limit = 0;
  std::int64_t total = 0;
  std::int64_t returned = 0;
  std::vector<json::Value> items;
  std::string note = "Preview reflects a local operator surface; it is not a source of truth.";
};
BOOST_DESCRIBE_STRUCT(Window, (),
                      (url, http_status, content_type, status_filter, offset, limit, total, returned, items,
                       note))

Url checked_url(const std::string& text) {
  const Hint example{"give one such as http://127.0.0.1:8080/api/tasks"};
  const auto url = parse_url(text);
  if (!url || url->scheme != "http") throw Invalid{"--url must be an http:// URL", example};
  if (url->has_credentials) throw Invalid{"--url must not hold a name or a password", example};
  const auto endpoint = parse_endpoint(url->authority);
  if (!endpoint || !endpoint->is_own_machine())
    throw Invalid{"--url must be on localhost, 127.0.0.1 or [::1], with a port up to 65535", example};
  return *url;
}

// Only drudge's own daemon is shown the token.
std::string authorization(Context& context, const Url& url) {
  const auto daemon = fs::exists(context.ledger_file()) ? find_daemon(context.ledger()) : std::nullopt;
  if (!daemon || daemon->url != "http://" + url.authority) return "";
  return fmt::format("Authorization: Bearer {}\r\n", Tokens{context.home()}.own());
}

// A redirect is not followed, since it could lead off this machine.
Response fetch(Context& context, const Url& url) {
  const Fd socket = connect_to(*parse_endpoint("http://" + url.authority), Addresses::any, patience);
  socket.write_all(
      fmt::format("GET {} HTTP/1.1\r\nHost: {}\r\nAccept: application/json\r\n{}Connection: close\r\n\r\n",
                  url.target, url.authority, authorization(context, url)));
  Response response = read_response(socket, Deadline{patience});
  if (response.status / 100 != 2)
    throw OutsideFailure{fmt::format("it answered with status {}", response.status)};
  return response;
}

// A JSON list; an object's `items`, `tasks` or only list; any other JSON as one row; or the lines of a text.
json::Array rows_of(const Response& response) {
  const std::string text = to_utf8(response.body);
  if (!contains(lower(response.content_type), "json")) {
    const Strings rows = lines(replace_all(text, "\r\n", "\n"));
    return json::Array(rows.begin(), rows.end());
  }
  const json::Value whole = json::parse(saved_text(text, "its answer"), "its answer");
  if (whole.is_array()) return whole.get_array();
  if (const json::Object* members = whole.if_object()) {
    for (const char* key : {"items", "tasks"}) {
      if (members->contains(key) && members->at(key).is_array()) return members->at(key).get_array();
    }
    const auto is_list = [](const auto& member) { return member.value().is_array(); };
    if (std::ranges::count_if(*members, is_list) == 1)
      return std::ranges::find_if(*members, is_list)->value().get_array();
  }
  return json::Array(1, whole);
}

Window preview(Context& context, const Preview& given) {
  if (given.offset < 0) throw Invalid{"--offset cannot be negative"};
  if (given.limit < 1) throw Invalid{"--limit must be at least 1"};
  const Url url = checked_url(given.url);
  try {
    const Response response = fetch(context, url);
    const json::Array rows = rows_of(response);
    const std::int64_t total = std::ssize(rows);
    const std::int64_t first = std::min<std::int64_t>(given.offset, total);
    const std::int64_t count = std::min<std::int64_t>(given.limit, total - first);
    return {.url = given.url,
            .http_status = response.status,
            .content_type = lower(trim(response.content_type.substr(0, response.content_type.find(';')))),
            .status_filter = given.status,
            .offset = given.offset,
            .limit = given.limit,
            .total = total,
            .returned = count,
            .items = std::vector<json::Value>(rows.begin() + first, rows.begin() + first + count)};
  } catch (const Error& error) {
    throw OutsideFailure{fmt::format("cannot read {}: {}", clip(given.url, 200), error.what())};
  }
}

void render_window(Page& page, const Window& window) {
  for (const json::Value& item : window.items)
    page.line(item.is_string() ? std::string{item.get_string()} : json::write(item));
  page.line(Cell{fmt::format("{} of {}, from row {}. {}", window.returned, count_of(window.total, "row"),
                             window.offset, window.note),
                 Tone::faint});
}

}  // namespace

void add_preview(Commands& commands) {
  commands.push_back(define(
      {.name = "dashboard preview",
       .help = "Read some rows from a dashboard on this machine",
       .parameters = {{"url", "An http:// URL on localhost, 127.0.0.1 or [::1]", Form::required_option},
                      {"status", "A label for the result; planned by default"},
                      {"offset", "The first row, from 0"},
                      {"limit", "The most rows; 50 by default"}},
       .local_only = true,
       .survives_bad_settings = true},
      preview, render_window));
}

}  // namespace drudge::http
