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

// A process that answers on a client's socket.
struct Worker {
  // It writes a byte here before it answers, and holds this pipe until it ends.
  Fd report;
  // Kept for as long as it runs, so that its Service can count them.
  std::shared_ptr<void> seat;
};
using Handover = std::function<Worker(const Fd& socket)>;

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
