#include "http/loop.hpp"

#include <netinet/tcp.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

#include "util/error.hpp"
#include "util/text.hpp"

namespace drudge::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Descriptor = asio::posix::stream_descriptor;
using ErrorCode = boost::system::error_code;

// What the system may hold for a client that does not read.
constexpr int send_buffer = 256 * 1024;
constexpr int seconds_before_a_probe = 45;

asio::ip::address address_of(const std::string& host, ErrorCode& error) {
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  return asio::ip::make_address(lower(host) == "localhost" ? "127.0.0.1"
                                : is_bracketed             ? host.substr(1, host.size() - 2)
                                                           : host,
                                error);
}

}  // namespace

struct Watched::State {
  Descriptor descriptor;
  // Asio cannot take back a wait that has ended and whose callback is queued, so each callback checks this.
  std::shared_ptr<bool> wanted = std::make_shared<bool>();

  void wait(Descriptor::wait_type type, std::function<void()> callback) {
    descriptor.async_wait(type,
                          [still = std::weak_ptr{wanted}, call = std::move(callback)](const ErrorCode&) {
                            if (!still.expired()) call();
                          });
  }
};

Watched::Watched(Loop& loop, const Fd& fd) : state_{std::make_unique<State>(State{{loop, fd.get()}})} {}

Watched::~Watched() { state_->descriptor.release(); }

void Watched::when_readable(std::function<void()> callback) {
  state_->wait(Descriptor::wait_read, std::move(callback));
}

void Watched::when_writable(std::function<void()> callback) {
  state_->wait(Descriptor::wait_write, std::move(callback));
}

bool is_loopback(const std::string& host) {
  ErrorCode error;
  return address_of(host, error).is_loopback() && !error;
}

bool is_ip_address(const std::string& host) {
  ErrorCode error;
  address_of(host, error);
  return !error;
}

Port open_port(Loop& loop, const std::string& host, int port) try {
  ErrorCode error;
  const asio::ip::address address = address_of(host, error);
  if (error)
    throw Invalid{fmt::format("cannot listen on {}: it is not an IP address", clip(host, 80)),
                  Hint{"give one such as 127.0.0.1"}};
  tcp::acceptor acceptor{loop, tcp::endpoint{address, static_cast<unsigned short>(port)}};
  // Connections inherit these. Keep-alive probes find a stream's client that has gone without a word.
  acceptor.set_option(tcp::no_delay{true});
  acceptor.set_option(tcp::socket::keep_alive{true});
  setsockopt(acceptor.native_handle(), IPPROTO_TCP, TCP_KEEPIDLE, &seconds_before_a_probe, sizeof(int));
  acceptor.set_option(tcp::socket::send_buffer_size{send_buffer});
  acceptor.native_non_blocking(true);
  const int number = acceptor.local_endpoint().port();
  return {Fd{acceptor.release()}, number};
} catch (const boost::system::system_error& failure) {
  const std::string message =
      fmt::format("cannot listen on {}, port {}: {}", host, port, failure.code().message());
  if (failure.code() == asio::error::address_in_use)
    throw Conflict{message, Hint{"choose another --port; 0 picks a free one"}};
  throw Invalid{message, Hint{"choose another --host or --port"}};
}

}  // namespace drudge::http
