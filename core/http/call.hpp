// A request that a process of its own answers, straight on the client's socket. So no command can stall or
// swell the daemon, and a restart loses no answer.
#pragma once

#include "http/service.hpp"
#include "http/tokens.hpp"
#include "session/site.hpp"

namespace drudge::http {

// What the daemon tells that process, beside the body.
struct Call {
  std::string method;
  std::string path;
  std::map<std::string, Strings> query;
  std::string token;
  Holder holder;
  Duration patience{};
};
BOOST_DESCRIBE_STRUCT(Call, (), (method, path, query, token, holder, patience))

// Starts `drudge internal request`. Returns a Worker's `report`.
Fd start_call(const Site& site, const Call& call, std::string_view body, const Fd& socket);

// The other side: the call that this process was started with, and its client.
class Client {
 public:
  Client();

  const Call& call() const { return call_; }
  const Request& request() const { return request_; }

  // In a stream, a refusal becomes its last event.
  void answer(const Response& response);
  // From then on, this process ends when the client or the daemon goes.
  void start_stream();
  void stream(std::string_view event) const;

 private:
  void write(std::string_view bytes) const;

  Fd socket_;
  Fd daemon_;
  Call call_;
  Request request_;
  bool is_streaming_ = false;
};

}  // namespace drudge::http
