// An HTTP/1.1 server on the scheduler's loop. Its timer runs only while a request is under way, so an idle
// one never wakes.
#pragma once

#include <list>

#include "http/connection.hpp"
#include "util/linux.hpp"

namespace drudge::http {

class Listener {
 public:
  // Throws as open_port does.
  Listener(Loop& loop, const std::string& host, int port, Service& service);

  int port() const { return port_.number; }

 private:
  void accept();
  void make_room();
  void cut_off_the_slow();
  void tidy();

  Loop& loop_;
  Service& service_;
  Port port_;
  Watched watched_port_;
  Alarm alarm_;
  Watched watched_alarm_;
  std::optional<Instant> alarm_at_;
  // Oldest first.
  std::list<Connection> connections_;
};

}  // namespace drudge::http
