// The messages between a supervisor and its harness's process. Each request is answered by any number of
// messages, and last by `done`, `failed` or `crashed`.
#pragma once

#include "util/files.hpp"
#include "util/time.hpp"

namespace drudge::wire {

// The harness's process finds its two pipes here.
enum Handed { requests = 3, replies };

enum class Word : std::uint32_t {
  start,        // an AgentRequest
  out,          // lines
  err,          // lines
  poll,         //
  finish,       // the exit code
  event,        // its text
  end_of_call,  // after the events of one call
  input,        // bytes for the agent
  close_input,  //
  done,         // after `start`, the Program
  failed,       // the message
  crashed,      // the signal's number as one byte; 0 for a call of exit()
};

struct Header {
  Word word;
  std::uint32_t size;
};

struct Message {
  Word word;
  // Valid until the next message is taken.
  std::string_view body;
};

void append(std::string& bytes, Word word, std::string_view body = {});
void send(const Fd& fd, Word word, std::string_view body = {});

class Inbox {
 public:
  // Nothing when the sender has gone, or the deadline has passed.
  std::optional<Message> take(const Fd& fd, Deadline deadline = {});

 private:
  std::string bytes_;
  std::size_t taken_ = 0;
};

}  // namespace drudge::wire
