// Descriptors on the scheduler's loop. Asio stays in this file's implementation.
#pragma once

#include <memory>

#include "util/files.hpp"

namespace boost::asio {
class io_context;
}

namespace drudge::http {

using Loop = boost::asio::io_context;

// It must not outlive the descriptor or the loop. No callback runs once it is gone.
class Watched {
 public:
  Watched(Loop& loop, const Fd& fd);
  ~Watched();

  // Each calls back once.
  void when_readable(std::function<void()> callback);
  void when_writable(std::function<void()> callback);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Whether a name or an address can only mean this machine.
bool is_loopback(const std::string& host);
bool is_ip_address(const std::string& host);

struct Port {
  // It never blocks.
  Fd socket;
  int number = 0;
};

// A port of 0 picks a free one. Throws Invalid for a host that is not this machine's, and Conflict for a port
// in use.
Port open_port(Loop& loop, const std::string& host, int port);

}  // namespace drudge::http
