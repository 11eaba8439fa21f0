// Frames over a pair of descriptors: a kind, a length and bytes. Each end beats, so silence means that the
// stream has dropped, also where no one closes it. No call blocks on a reader.
#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace drudge::relay {

using Clock = std::chrono::steady_clock;

// In the first three, an empty frame is the end.
enum class Kind : char { input, output, errors, beat, mirror, file, variable, start, signal, exit };

struct Frame {
  Kind kind = Kind::beat;
  std::string bytes;
};

// Takes the text before the next NUL off the front.
std::string next_field(std::string_view& bytes);

class Link {
 public:
  Link(int in, int out) : in_{in}, out_{out} {}

  void send(Kind kind, std::string_view bytes);
  // What `fd` gives goes out as frames of this kind.
  void carry(int fd, Kind kind) { sources_[kind] = fd; }
  // Frames of this kind are written to `fd`.
  void deliver(Kind kind, int fd) { sinks_[kind].fd = fd; }

  // Waits a moment, or until `wake` is readable, and moves what can be moved. Returns the other frames.
  std::vector<Frame> turn(int wake);

  bool has_dropped() const { return has_dropped_; }
  bool is_carrying() const { return !sources_.empty(); }
  bool is_delivering() const { return undelivered() > 0; }
  bool is_backed_up() const;

 private:
  struct Queue {
    int fd = -1;
    // An empty piece closes the descriptor.
    std::deque<std::string> pieces;
    std::size_t written = 0;
    std::size_t size = 0;

    void add(std::string bytes);
    // Once the reader has gone, all is thrown away.
    void write_some();
  };

  std::size_t undelivered() const;
  void receive(std::vector<Frame>& frames);

  int in_;
  Queue out_;
  std::map<Kind, int> sources_;
  std::map<Kind, Queue> sinks_;
  std::string received_;
  Clock::time_point heard_ = Clock::now();
  Clock::time_point sent_;
  bool has_dropped_ = false;
};

}  // namespace drudge::relay
