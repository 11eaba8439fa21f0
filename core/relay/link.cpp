#include "relay/link.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <climits>

namespace drudge::relay {
namespace {
using namespace std::chrono_literals;

constexpr auto beat_interval = 2s;
constexpr auto longest_silence = 20s;
constexpr int turn_milliseconds = 250;
constexpr std::size_t head_size = 5;
constexpr std::size_t largest_frame = 8 << 20;
constexpr std::size_t most_unsent = 1 << 20;
// More than any prompt, so that a command that reads none does not hide the beats behind it.
constexpr std::size_t most_undelivered = 64 << 20;

// Empty at the end, and after an error.
std::string read_some(int fd) {
  std::array<char, 65536> buffer;
  const ssize_t size = read(fd, buffer.data(), buffer.size());
  return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

}  // namespace

std::string next_field(std::string_view& bytes) {
  std::string field{bytes.substr(0, bytes.find('\0'))};
  bytes.remove_prefix(std::min(bytes.size(), field.size() + 1));
  return field;
}

void Link::Queue::add(std::string bytes) {
  if (fd < 0) return;
  size += bytes.size();
  pieces.push_back(std::move(bytes));
}

// Other processes share these descriptors, so they stay blocking. A writable pipe takes PIPE_BUF at once.
void Link::Queue::write_some() {
  const std::string_view rest = std::string_view{pieces.front()}.substr(written, PIPE_BUF);
  const ssize_t taken = rest.empty() ? -1 : write(fd, rest.data(), rest.size());
  if (taken < 0) {
    // The end of stderr is passed over, since the relay's own complaints go there too.
    if (fd != STDERR_FILENO) close(fd);
    *this = {};
    return;
  }
  size -= static_cast<std::size_t>(taken);
  written += static_cast<std::size_t>(taken);
  if (written == pieces.front().size()) {
    pieces.pop_front();
    written = 0;
  }
}

void Link::send(Kind kind, std::string_view bytes) {
  std::string frame{static_cast<char>(kind)};
  for (const int shift : {24, 16, 8, 0}) frame += static_cast<char>(bytes.size() >> shift);
  out_.add(frame.append(bytes));
  sent_ = Clock::now();
}

bool Link::is_backed_up() const { return out_.size > most_unsent; }

std::size_t Link::undelivered() const {
  std::size_t size = 0;
  for (const auto& [kind, sink] : sinks_) size += sink.size;
  return size;
}

void Link::receive(std::vector<Frame>& frames) {
  const std::string piece = read_some(in_);
  has_dropped_ = has_dropped_ || piece.empty();
  heard_ = Clock::now();
  std::string_view rest = received_ += piece;
  while (rest.size() >= head_size) {
    std::size_t size = 0;
    for (const char byte : rest.substr(1, head_size - 1)) size = size << 8 | static_cast<unsigned char>(byte);
    has_dropped_ = has_dropped_ || size > largest_frame;
    if (has_dropped_ || rest.size() < head_size + size) break;
    Frame frame{static_cast<Kind>(rest.front()), std::string{rest.substr(head_size, size)}};
    rest.remove_prefix(head_size + size);
    if (const auto sink = sinks_.find(frame.kind); sink != sinks_.end()) {
      sink->second.add(std::move(frame.bytes));
    } else if (frame.kind != Kind::beat) {
      frames.push_back(std::move(frame));
    }
  }
  received_.erase(0, received_.size() - rest.size());
}

std::vector<Frame> Link::turn(int wake) {
  if (Clock::now() - sent_ > beat_interval) send(Kind::beat, {});
  const bool is_listening = !has_dropped_ && undelivered() < most_undelivered;
  const auto writing = [](const Queue& queue) {
    return pollfd{queue.pieces.empty() ? -1 : queue.fd, POLLOUT};
  };
  std::vector<pollfd> watched{{wake, POLLIN}, {is_listening ? in_ : -1, POLLIN}, writing(out_)};
  for (const auto& [kind, sink] : sinks_) watched.push_back(writing(sink));
  for (const auto& [kind, fd] : sources_) watched.push_back({is_backed_up() ? -1 : fd, POLLIN});
  poll(watched.data(), watched.size(), turn_milliseconds);

  std::vector<Frame> frames;
  auto next = watched.begin() + 1;
  const auto is_ready = [&] { return next++->revents != 0; };
  if (is_ready()) receive(frames);
  if (is_ready()) out_.write_some();
  for (auto& [kind, sink] : sinks_) {
    if (is_ready()) sink.write_some();
  }
  std::erase_if(sources_, [&](const auto& source) {
    if (!is_ready()) return false;
    const std::string bytes = read_some(source.second);
    send(source.first, bytes);
    return bytes.empty();
  });
  if (!is_listening) heard_ = Clock::now();
  has_dropped_ = has_dropped_ || Clock::now() - heard_ > longest_silence;
  return frames;
}

}  // namespace drudge::relay
