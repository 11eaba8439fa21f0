#include "http/listener.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <deque>
#include <optional>

#include "util/error.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

namespace drudge::http {
namespace {

namespace asio = boost::asio;
namespace wire = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr std::size_t largest_body = 25 * MiB;
// In place of timeouts: the oldest connection makes room for a new one.
constexpr std::size_t most_connections = 128;

Request plain(wire::request<wire::string_body>& request) {
  const std::string target{request.target()};
  Request plain{std::string{request.method_string()},
                target.substr(0, target.find('?')),
                {},
                std::move(request.body())};
  for (const auto& field : request) plain.headers[lower(field.name_string())] = field.value();
  return plain;
}

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, const Handler& handler) : socket_{std::move(socket)}, handler_{handler} {}

  void read() {
    parser_.emplace().body_limit(largest_body);
    wire::async_read(
        socket_, buffer_, *parser_,
        Next{[self = shared_from_this()](ErrorCode error, std::size_t) { self->answer(error); }});
  }

  void close() {
    ErrorCode ignored;
    ignored = socket_.close(ignored);
  }

 private:
  // One type for every handler keeps Beast's code from being made several times.
  using Next = std::function<void(ErrorCode, std::size_t)>;

  void answer(ErrorCode error) {
    if (error == wire::error::end_of_stream ||
        (error && error.category() != make_error_code(wire::error::body_limit).category()))
      return;
    auto& request = parser_->get();
    Response response =
        !error ? handler_(plain(request))
        : error == wire::error::body_limit
            ? Response{413, "text/plain",
                       fmt::format("The body is over the limit of {}.\n", format_size(largest_body))}
            : Response{400, "text/plain", fmt::format("This is not an HTTP request: {}.\n", error.message())};
    response_ = {};
    response_.result(response.status);
    response_.set(wire::field::content_type, response.content_type);
    response_.set(wire::field::cache_control, "no-store");
    response_.set("X-Content-Type-Options", "nosniff");
    response_.keep_alive(!error && request.keep_alive());
    response_.content_length(response.body.size());
    if (request.method() != wire::verb::head) response_.body() = std::move(response.body);
    wire::async_write(socket_, response_, Next{[self = shared_from_this()](ErrorCode failure, std::size_t) {
                        if (!failure && self->response_.keep_alive()) self->read();
                      }});
  }

  tcp::socket socket_;
  const Handler& handler_;
  boost::beast::flat_buffer buffer_;
  std::optional<wire::request_parser<wire::string_body>> parser_;
  wire::response<wire::string_body> response_;
};

asio::ip::address address_of(const std::string& host, ErrorCode& error) {
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  return asio::ip::make_address(lower(host) == "localhost" ? "127.0.0.1"
                                : is_bracketed             ? host.substr(1, host.size() - 2)
                                                           : host,
                                error);
}

tcp::acceptor bind_to(asio::io_context& loop, const std::string& host, int port) try {
  ErrorCode error;
  const asio::ip::address address = address_of(host, error);
  if (error)
    throw Invalid{fmt::format("cannot listen on {}: it is not an IP address", clip(host, 80)),
                  Hint{"give one such as 127.0.0.1"}};
  return {loop, tcp::endpoint{address, static_cast<unsigned short>(port)}};
} catch (const boost::system::system_error& failure) {
  const std::string message =
      fmt::format("cannot listen on {}, port {}: {}", host, port, failure.code().message());
  if (failure.code() == asio::error::address_in_use)
    throw Conflict{message, Hint{"choose another --port; 0 picks a free one"}};
  throw Invalid{message, Hint{"choose another --host or --port"}};
}

}  // namespace

bool is_loopback(const std::string& host) {
  ErrorCode error;
  return address_of(host, error).is_loopback() && !error;
}

struct Listener::State {
  tcp::acceptor acceptor;
  Handler handler;
  std::deque<std::weak_ptr<Connection>> connections;

  void accept() {
    acceptor.async_accept([this](ErrorCode error, tcp::socket socket) {
      if (error == asio::error::operation_aborted) return;
      std::erase_if(connections, [](const auto& connection) { return connection.expired(); });
      if (!connections.empty() && (error || connections.size() >= most_connections)) {
        connections.front().lock()->close();
        connections.pop_front();
      }
      if (!error) {
        const auto connection = std::make_shared<Connection>(std::move(socket), handler);
        connections.push_back(connection);
        connection->read();
      }
      accept();
    });
  }
};

Listener::Listener(asio::io_context& loop, const std::string& host, int port, Handler handler)
    : state_{std::make_unique<State>(State{bind_to(loop, host, port), std::move(handler)})} {
  state_->accept();
}

Listener::~Listener() = default;

int Listener::port() const { return state_->acceptor.local_endpoint().port(); }

}  // namespace drudge::http
