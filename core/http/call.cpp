#include "http/call.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "http/wire.hpp"
#include "util/json_codec.hpp"

namespace drudge::http {
namespace {

// The descriptors after the usual three. A command line would show the token to other users.
enum Passed { passed_socket = 3, passed_pipe, passed_call, passed_body };

}  // namespace

Fd start_call(const Site& site, const Call& call, std::string_view body, const Fd& socket) {
  Pipe report;
  spawn_internal(site, "request", "",
                 {nowhere, nowhere, STDERR_FILENO, socket.get(), report.write.get(),
                  memory_file(json::encode(call)).get(), memory_file(body).get()});
  return std::move(report.read);
}

Client::Client()
    : socket_{passed_socket},
      daemon_{passed_pipe},
      call_{json::decode<Call>(read_all(Fd{passed_call}, "the call", MiB))},
      request_{
          call_.method, call_.path, call_.query, {}, read_all(Fd{passed_body}, "the body", largest_body)} {}

void Client::answer(const Response& response) {
  if (!is_streaming_) {
    daemon_.write_some("!");
    write(head_of(response, Sequel::close));
    if (call_.method != "HEAD") write(response.body);
  } else if (response.status != 200) {
    write(frame(trim(response.body), {}, "error"));
  }
  shutdown(socket_.get(), SHUT_WR);
}

void Client::start_stream() {
  is_streaming_ = true;
  daemon_.write_some("!");
  std::thread{[watched =
                   std::array{pollfd{socket_.get(), POLLIN, 0}, pollfd{daemon_.get(), 0, 0}}]() mutable {
    while (poll(watched.data(), watched.size(), -1) <= 0) {
    }
    _exit(0);
  }}.detach();
  write(head_of(stream_head(), Sequel::stream) + frame("{}", {}, "ready"));
}

void Client::stream(std::string_view event) const { write(frame(event)); }

// With a client that has gone or is too slow, there is nothing left to do.
void Client::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    pollfd watched{socket_.get(), POLLOUT, 0};
    const int ready = poll(&watched, 1, Deadline{is_streaming_ ? 0s : call_.patience}.milliseconds_left());
    const auto count = socket_.write_some(bytes);
    if (ready == 0 || !count) _exit(0);
    bytes.remove_prefix(*count);
  }
}

}  // namespace drudge::http
