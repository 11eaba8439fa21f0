// One client: its requests in turn, until one becomes a stream or goes to another process.
#pragma once

#include "http/loop.hpp"
#include "http/service.hpp"
#include "http/wire.hpp"

namespace drudge::http {

class Connection {
 public:
  // `on_change` is called when its deadline may have moved or it may have closed, and may destroy it then.
  Connection(Loop& loop, Fd socket, Service& service, std::function<void()> on_change);

  bool is_closed() const { return is_closed_; }
  // From the least to the most worth keeping.
  enum class Use { other, stream, command };
  Use use() const { return worker_.report ? Use::command : feed_ ? Use::stream : Use::other; }
  // Nothing while it waits for no one but itself, or is idle between requests.
  std::optional<Instant> deadline() const { return deadline_; }
  // How much of a body it holds.
  std::size_t buffered() const { return reader_ ? reader_->buffered() : 0; }
  // Closes it, with the reason if it is in the middle of a request.
  void cut_off(const Denial& reason);

 private:
  using Step = void (Connection::*)();
  std::function<void()> later(Step step);
  void start_clock();

  void await_request();
  void receive();
  void parse();
  bool read_request();
  void check_size(std::size_t limit) const;

  void begin(const Response& response);
  void begin(std::unique_ptr<Feed> feed);
  void begin(const Handover& handover);
  void send(std::string bytes, Step next);
  void flush();
  void pump();
  void hear_worker();
  void linger();
  void discard();

  Loop& loop_;
  Fd socket_;
  Watched watched_;
  Service& service_;
  std::function<void()> on_change_;
  std::optional<Instant> deadline_;
  bool is_closed_ = false;

  std::string input_;
  std::optional<RequestReader> reader_;
  // Set once the request's head has been admitted.
  std::optional<std::size_t> body_limit_;

  std::string output_;
  std::size_t sent_ = 0;
  // Null unless it is sending.
  Step after_sending_ = nullptr;

  std::unique_ptr<Feed> feed_;
  Worker worker_;
  std::optional<Watched> watched_worker_;
  bool worker_has_answered_ = false;
};

}  // namespace drudge::http
