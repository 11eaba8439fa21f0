// Files and folders that are copied over a link while its command runs. Only regular files cross, and
// nothing is ever deleted. The receiver follows no symbolic link, and writes only where a mirror names.
#pragma once

#include <sys/stat.h>

#include <optional>

#include "relay/link.hpp"

namespace drudge::relay {

enum class Sends : char { nothing = 'n', changes = 'c', everything = 'e' };

// What the host and the other machine each send.
struct Direction {
  Sends here;
  Sends there;
};
// For `send`, `fetch`, `watch` (only what the command writes) and `share` (both ways).
std::optional<Direction> direction_named(std::string_view name);

// Opens a folder by its full path, and makes what is missing. Returns -1 where a link or a file is in the
// way.
int open_folder(std::string_view path);

class Mirrors {
 public:
  // Both ends add the same mirrors in the same order.
  void add(std::string path, Sends own, Sends other);
  void send_changes(Link& link);
  // The same, at most once a second and while the link has room.
  void keep_up(Link& link);
  // False when the file cannot be written, or is not the other end's to send.
  bool receive(std::string_view frame);

 private:
  struct Mirror {
    std::string path;
    bool sends = false;
    bool receives = false;
  };
  struct Version {
    off_t size = 0;
    long seconds = 0;
    long nanoseconds = 0;
    bool operator==(const Version&) const = default;
  };
  struct Known {
    Version version;
    // How much of it the other end has.
    off_t shared = 0;
  };

  static Version version_of(const struct stat& status);
  // With no link, it only takes note.
  void visit(Link* link, std::size_t index, const std::string& relative, int depth);
  void send_file(Link& link, std::size_t index, const std::string& relative, const struct stat& status);

  std::vector<Mirror> mirrors_;
  std::map<std::string, Known> known_;
  std::size_t growth_ = 0;
  Clock::time_point looked_ = Clock::now();
};

}  // namespace drudge::relay
