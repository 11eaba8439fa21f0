// Keeps the scheduler from asking for the same thing over and over while nothing comes of it.
#pragma once

#include <map>

#include "util/time.hpp"

namespace drudge {

class Pacer {
 public:
  // Says that `key` is wanted, and returns when it is due: after `first_delay`, and later after each try. A
  // new `mark` means that something has come of it, and begins again.
  Instant want(const std::string& key, std::int64_t mark, Duration first_delay, Instant time);
  void tried(const std::string& key, Instant time);
  void failed(const std::string& key);
  int failures(const std::string& key) const;
  // Forgets what has not been wanted since the last call.
  void sweep();

 private:
  struct Entry {
    std::int64_t mark = 0;
    Duration delay{};
    Instant due;
    int failures = 0;
    bool wanted = true;
  };
  std::map<std::string, Entry> entries_;
};

}  // namespace drudge
