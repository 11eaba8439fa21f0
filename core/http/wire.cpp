#include "http/wire.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/parse.hpp>

namespace drudge::http {
namespace {

namespace beast = boost::beast::http;
using ErrorCode = boost::system::error_code;

// The page may load only its own files, and no other page may frame it or load any of them.
constexpr std::string_view common_headers =
    "Cache-Control: no-store\r\n"
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "font-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "X-Content-Type-Options: nosniff\r\n";

// Feeds the parser until `is_enough` holds or it needs more bytes.
template <class Parser, class Test>
ErrorCode feed(Parser& parser, std::string& bytes, Test is_enough) {
  ErrorCode error;
  std::size_t used = 0;
  while (!error && used < bytes.size() && !(parser.*is_enough)())
    used += parser.put(boost::asio::buffer(bytes.data() + used, bytes.size() - used), error);
  bytes.erase(0, used);
  return error == beast::error::need_more ? ErrorCode{} : error;
}

void check(const ErrorCode& error) {
  if (error == beast::error::header_limit)
    throw Denial{431, fmt::format("the headers are over the limit of {}", format_size(largest_head))};
  if (error) throw Denial{400, fmt::format("this is not an HTTP request: {}", error.message())};
}

Request plain(const beast::request<beast::string_body>& head) {
  const auto url = boost::urls::parse_origin_form(head.target());
  if (!url)
    throw Denial{400, "the request's path or query is not well formed", Hint{"percent-encode its values"}};
  Request request{std::string{head.method_string()}, url->path()};
  for (const auto& parameter : url->params()) {
    if (!parameter.key.empty()) request.query[parameter.key].push_back(parameter.value);
  }
  for (const auto& field : head) {
    std::string& value = request.headers[lower(field.name_string())];
    value.append(value.empty() ? "" : ", ").append(field.value());
  }
  return request;
}

}  // namespace

struct RequestReader::State {
  using Parser = beast::request_parser<beast::string_body>;
  Parser parser;
  Request request;
};

RequestReader::RequestReader() : state_{std::make_unique<State>()} {
  state_->parser.header_limit(largest_head);
  // The caller has limits of its own, which depend on the head.
  state_->parser.body_limit(UINT64_MAX);
}

RequestReader::~RequestReader() = default;

bool RequestReader::read_head(std::string& bytes) {
  check(feed(state_->parser, bytes, &State::Parser::is_header_done));
  if (state_->parser.is_header_done()) state_->request = plain(state_->parser.get());
  return state_->parser.is_header_done();
}

bool RequestReader::read_body(std::string& bytes) {
  check(feed(state_->parser, bytes, &State::Parser::is_done));
  // What is left is a chunk's header that has not ended.
  if (!is_done() && bytes.size() > largest_head) check(beast::error::header_limit);
  if (is_done()) state_->request.body = std::move(state_->parser.get().body());
  return is_done();
}

Request& RequestReader::request() { return state_->request; }
bool RequestReader::is_started() const { return state_->parser.got_some(); }
bool RequestReader::is_done() const { return state_->parser.is_done(); }
bool RequestReader::keeps_alive() const { return is_done() && state_->parser.keep_alive(); }

std::size_t RequestReader::buffered() const { return state_->parser.get().body().size(); }

std::uint64_t RequestReader::body_size() const {
  return state_->parser.content_length().value_or(buffered() + state_->request.body.size());
}

std::string head_of(const Response& response, Sequel sequel) {
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nConnection: {}\r\n{}", response.status,
      std::string{beast::obsolete_reason(beast::int_to_status(response.status))}, response.content_type,
      sequel == Sequel::keep_alive ? "keep-alive" : "close", common_headers);
  if (sequel != Sequel::stream) head += fmt::format("Content-Length: {}\r\n", response.body.size());
  for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
  return head + "\r\n";
}

Response read_response(const Fd& socket, Deadline deadline) {
  using Parser = beast::response_parser<beast::string_body>;
  Parser parser;
  parser.header_limit(largest_head);
  parser.body_limit(largest_body);
  std::string bytes;
  while (!parser.is_done()) {
    if (deadline.passed() || !socket.wait_readable(deadline))
      throw OutsideFailure{"it did not answer in time"};
    const std::string piece = socket.read_some().value_or("");
    if (piece.empty() && !parser.got_some()) throw OutsideFailure{"it closed the connection with no answer"};
    bytes += piece;
    ErrorCode error = feed(parser, bytes, &Parser::is_done);
    if (piece.empty()) parser.put_eof(error);
    if (error == beast::error::body_limit || bytes.size() > largest_body)
      throw OutsideFailure{fmt::format("its answer is over the limit of {}", format_size(largest_body))};
    if (error) throw OutsideFailure{fmt::format("its answer is not HTTP: {}", error.message())};
  }
  auto& message = parser.get();
  return {message.result_int(), std::string{message[beast::field::content_type]}, std::move(message.body())};
}

std::optional<Url> parse_url(const std::string& text) {
  const auto url = boost::urls::parse_uri(text);
  if (!url) return std::nullopt;
  const std::string target{url->encoded_target()};
  return Url{lower(url->scheme()), url->has_userinfo(), std::string{url->encoded_host_and_port()},
             target.starts_with('/') ? target : "/" + target};
}

}  // namespace drudge::http
