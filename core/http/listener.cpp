#include "http/listener.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include "util/log.hpp"

namespace drudge::http {
namespace {

// With up to two descriptors each, they leave the scheduler half of the usual 1024.
constexpr std::size_t most_connections = 256;
// Of all requests together.
constexpr std::size_t most_buffered = 64 * MiB;

}  // namespace

Listener::Listener(Loop& loop, const std::string& host, int port, Service& service)
    : loop_{loop},
      service_{service},
      port_{open_port(loop, host, port)},
      watched_port_{loop, port_.socket},
      watched_alarm_{loop, alarm_.fd()} {
  watched_port_.when_readable([this] { accept(); });
  watched_alarm_.when_readable([this] { cut_off_the_slow(); });
}

void Listener::accept() {
  Fd socket{accept4(port_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
  if (socket ? connections_.size() >= most_connections : errno == EMFILE) make_room();
  try {
    if (socket) connections_.emplace_back(loop_, std::move(socket), service_, [this] { tidy(); });
  } catch (const std::exception& error) {
    log(LogLevel::warn, "cannot take a connection: " + full_text(error));
  }
  tidy();
  watched_port_.when_readable([this] { accept(); });
}

// Failing any other, a stream's client comes back for what it missed, and a command still answers its own.
void Listener::make_room() {
  if (!connections_.empty()) connections_.erase(std::ranges::min_element(connections_, {}, &Connection::use));
}

void Listener::cut_off_the_slow() {
  alarm_.fd().read_some();
  alarm_at_.reset();
  const Denial late{408, "the request took longer than " + format_duration(service_.patience()),
                    Hint{"raise http.request_time in config.toml"}};
  for (Connection& connection : connections_) {
    if (connection.deadline() && *connection.deadline() <= now()) connection.cut_off(late);
  }
  tidy();
  watched_alarm_.when_readable([this] { cut_off_the_slow(); });
}

void Listener::tidy() {
  std::size_t buffered = 0;
  for (const Connection& connection : connections_) buffered += connection.buffered();
  if (buffered > most_buffered) {
    std::ranges::max_element(connections_, {}, &Connection::buffered)
        ->cut_off(Denial{503, "too many large requests are coming in at once", Hint{"send it again"}});
  }
  if (connections_.remove_if(std::mem_fn(&Connection::is_closed)) > 0 && connections_.empty())
    release_free_memory();
  std::optional<Instant> next;
  for (const Connection& connection : connections_) {
    if (connection.deadline() && (!next || connection.deadline() < next)) next = connection.deadline();
  }
  if (std::exchange(alarm_at_, next) != next) alarm_.set(next);
}

}  // namespace drudge::http
