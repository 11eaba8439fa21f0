// An HTTP/1.1 server on the scheduler's loop. It sets no timer, so an idle one never wakes.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace boost::asio {
class io_context;
}

namespace drudge::http {

struct Request {
  std::string method;
  // Without the query.
  std::string path;
  // By their names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;

  std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

struct Response {
  unsigned status = 200;
  std::string content_type;
  std::string body;
};

using Handler = std::function<Response(const Request&)>;

// Whether a name or an address can only mean this machine.
bool is_loopback(const std::string& host);

class Listener {
 public:
  // A port of 0 picks a free one. Throws Invalid for a host that is not this machine's, and Conflict for a
  // port in use.
  Listener(boost::asio::io_context& loop, const std::string& host, int port, Handler handler);
  ~Listener();

  int port() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drudge::http
