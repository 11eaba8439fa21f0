#include "session/harness_wire.hpp"

#include "util/linux.hpp"

namespace drudge::wire {
namespace {

std::string header_of(Word word, std::string_view body) {
  const Header header{word, static_cast<std::uint32_t>(body.size())};
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

}  // namespace

void append(std::string& bytes, Word word, std::string_view body) {
  bytes.append(header_of(word, body)).append(body);
}

void send(const Fd& fd, Word word, std::string_view body) {
  fd.write_all(header_of(word, body));
  fd.write_all(body);
}

std::optional<Message> Inbox::take(const Fd& fd, Deadline deadline) {
  for (;;) {
    const std::string_view left = std::string_view{bytes_}.substr(taken_);
    Header header{};
    if (left.size() >= sizeof header) left.copy(reinterpret_cast<char*>(&header), sizeof header);
    if (left.size() >= sizeof header + header.size) {
      taken_ += sizeof header + header.size;
      return Message{header.word, left.substr(sizeof header, header.size)};
    }
    if (std::exchange(taken_, 0) > 0) {
      const bool was_long = bytes_.size() > 256 * KiB;
      std::string{left}.swap(bytes_);
      if (was_long) release_free_memory();
    }
    bytes_.reserve(sizeof header + header.size);
    if (!fd.wait_readable(deadline)) return std::nullopt;
    const std::string piece = fd.read_some().value_or("");
    if (piece.empty()) return std::nullopt;
    bytes_ += piece;
  }
}

}  // namespace drudge::wire
