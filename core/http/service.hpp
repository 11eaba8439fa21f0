// What a listener asks of whoever answers its requests. None of it may block.
#pragma once

#include <memory>
#include <variant>

#include "http/message.hpp"
#include "util/time.hpp"

namespace drudge::http {

// A stream's source. It is asked only when the client has taken all that came before, so nothing piles up.
class Feed {
 public:
  virtual ~Feed() = default;

  // The next few events; empty when it has caught up. Throws to end the stream.
  virtual std::string more() = 0;

  // For it to call when there may be more. It may not survive the call.
  std::function<void()> on_news;
};

// Starts a process that answers on the socket. That writes a byte to the returned pipe before it answers, and
// holds the pipe until it ends.
using Handover = std::function<Fd(const Fd& socket)>;

using Answer = std::variant<Response, std::unique_ptr<Feed>, Handover>;

// What it throws is sent as a refusal.
class Service {
 public:
  virtual ~Service() = default;

  // Sees a request before its body is read, and returns the largest body that it may have.
  virtual std::size_t admit(const Request& head) = 0;
  // A Handover may refer to the request.
  virtual Answer answer(const Request& request) = 0;
  // How long a client may take to send a request, or to take a part of a response; 0 for ever.
  virtual Duration patience() const = 0;
};

}  // namespace drudge::http
