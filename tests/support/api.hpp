// A World's daemon as its HTTP clients see it: through curl, and through a bare socket.
#pragma once

#include "support/world.hpp"

namespace drudge::testing {

// `out` is the body, and `err` the head.
struct HttpAnswer : Answer {
  int status = 0;
};

struct StreamEvent : Answer {
  std::string id;
  std::string name;
};

class Wire {
 public:
  Wire(const std::string& url, std::string_view first_bytes);

  const Fd& socket() const { return socket_; }
  // Both fail the test after half a minute of silence.
  std::string read_to_end();
  // Of server-sent events. Nothing when the stream has ended.
  std::optional<StreamEvent> next_event();
  // Up to and with the first whose data holds the text.
  std::vector<StreamEvent> events_until(const std::string& text);
  // Reads once, and returns the events that are complete.
  std::vector<StreamEvent> take_events();

 private:
  bool read_more();
  std::optional<StreamEvent> parse_event();

  Fd socket_;
  std::string bytes_;
  std::size_t parsed_ = 0;
};

class Api {
 public:
  // Starts the daemon.
  explicit Api(const World& world, const Strings& options = {});

  // With no token, unless the arguments have one.
  HttpAnswer curl(const std::string& target, const Strings& arguments = {},
                  std::string_view input = {}) const;
  HttpAnswer get(const std::string& target) const;
  HttpAnswer post(const std::string& target, const std::string& body = "{}", Strings arguments = {}) const;
  // The request line and the usual headers, to which more may be added.
  std::string head(const std::string& method, const std::string& target) const;
  // Returns once the stream has said that it is ready.
  Wire follow(const std::string& target, const std::string& last_id = "") const;

  std::string url;
  std::string token;
  pid_t pid = 0;

 private:
  const World& world_;
};

}  // namespace drudge::testing
