#include "http/connection.hpp"

#include <sys/socket.h>

#include "util/linux.hpp"
#include "util/log.hpp"

namespace drudge::http {

Connection::Connection(Loop& loop, Fd socket, Service& service, std::function<void()> on_change)
    : loop_{loop},
      socket_{std::move(socket)},
      watched_{loop, socket_},
      service_{service},
      on_change_{std::move(on_change)} {
  await_request();
  start_clock();
}

std::function<void()> Connection::later(Step step) {
  return [this, step] {
    try {
      (this->*step)();
    } catch (const std::exception& error) {
      log(LogLevel::debug, "a connection has ended: " + full_text(error));
      is_closed_ = true;
    }
    // A copy, which outlives this connection.
    std::function{on_change_}();
  };
}

void Connection::start_clock() {
  const Duration patience = service_.patience();
  deadline_ = patience > 0s ? std::optional{now() + patience} : std::nullopt;
}

void Connection::cut_off(const Denial& reason) {
  if (reader_ && reader_->is_started()) {
    const Response response = refuse(reason);
    socket_.write_some(head_of(response, Sequel::close) + response.body);
  }
  is_closed_ = true;
}

void Connection::await_request() {
  reader_.emplace();
  body_limit_.reset();
  deadline_.reset();
  input_.empty() ? watched_.when_readable(later(&Connection::receive))
                 : watched_.when_writable(later(&Connection::parse));
}

void Connection::receive() {
  const auto piece = socket_.read_some();
  is_closed_ = piece && piece->empty();
  if (piece) input_ += *piece;
  if (!is_closed_) parse();
}

void Connection::parse() {
  if (!deadline_) start_clock();
  try {
    if (!read_request()) return watched_.when_readable(later(&Connection::receive));
    Answer answer = service_.answer(reader_->request());
    std::visit([this](auto& kind) { begin(std::move(kind)); }, answer);
  } catch (const std::exception& error) {
    begin(refuse(error));
  }
  const bool was_large = reader_->request().body.size() > 64 * KiB;
  reader_.reset();
  if (was_large) release_free_memory();
}

bool Connection::read_request() {
  if (!body_limit_) {
    if (!reader_->read_head(input_)) return false;
    check_size(largest_body);
    body_limit_ = service_.admit(reader_->request());
    check_size(*body_limit_);
    if (lower(reader_->request().header("expect")) == "100-continue")
      socket_.write_some("HTTP/1.1 100 Continue\r\n\r\n");
  }
  const bool is_whole = reader_->read_body(input_);
  check_size(*body_limit_);
  return is_whole;
}

void Connection::check_size(std::size_t limit) const {
  if (reader_->body_size() > limit)
    throw Denial{413, fmt::format("the body is over the limit of {}", format_size(limit))};
}

void Connection::begin(Response response) {
  const bool goes_on = reader_->keeps_alive();
  std::string bytes = head_of(response, goes_on ? Sequel::keep_alive : Sequel::close);
  if (reader_->request().method != "HEAD") bytes += std::move(response.body);
  send(std::move(bytes), goes_on ? &Connection::await_request : &Connection::linger);
}

void Connection::begin(std::unique_ptr<Feed> feed) {
  deadline_.reset();
  feed_ = std::move(feed);
  feed_->on_news = later(&Connection::pump);
  watched_.when_readable(later(&Connection::discard));
  send(head_of(stream_head(), Sequel::stream), &Connection::pump);
}

void Connection::begin(const Handover& handover) {
  worker_ = handover(socket_);
  deadline_.reset();
  watched_worker_.emplace(loop_, worker_.report).when_readable(later(&Connection::hear_worker));
}

void Connection::send(std::string bytes, Step next) {
  output_ = std::move(bytes);
  sent_ = 0;
  after_sending_ = next;
  flush();
}

// The next step waits for a turn of the loop, so that no client can keep it to itself.
void Connection::flush() {
  if (sent_ == output_.size()) {
    std::string{}.swap(output_);
    return (this->*std::exchange(after_sending_, nullptr))();
  }
  const auto count = socket_.write_some(std::string_view{output_}.substr(sent_));
  is_closed_ = !count;
  if (is_closed_) return;
  if (!feed_ && (*count > 0 || !deadline_)) start_clock();
  sent_ += *count;
  watched_.when_writable(later(&Connection::flush));
}

void Connection::pump() {
  if (after_sending_ != nullptr) return;
  if (std::string events = feed_->more(); !events.empty()) send(std::move(events), &Connection::pump);
}

void Connection::hear_worker() {
  // Asio may report a descriptor as ready that is not, when it has just closed another.
  if (const auto word = worker_.report.read_some(); !word || !word->empty()) {
    worker_has_answered_ = worker_has_answered_ || word.has_value();
    return watched_worker_->when_readable(later(&Connection::hear_worker));
  }
  is_closed_ = worker_has_answered_;
  if (is_closed_) return;
  const Response lost =
      refuse(OutsideFailure{"the command's process ended before it answered",
                            Hint{"it may have done its work, so look before you repeat it"}});
  send(head_of(lost, Sequel::close) + lost.body, &Connection::linger);
}

// Closing with bytes unread would reset the connection, and a client that is still sending would lose the
// response.
void Connection::linger() {
  shutdown(socket_.get(), SHUT_WR);
  discard();
}

void Connection::discard() {
  const auto piece = socket_.read_some();
  is_closed_ = piece && piece->empty();
  if (!is_closed_) watched_.when_readable(later(&Connection::discard));
}

}  // namespace drudge::http
