#include "scheduler/pacer.hpp"

#include <algorithm>

namespace drudge {
namespace {

constexpr Duration shortest_retry = 100ms;
constexpr Duration longest_retry = 30s;

}  // namespace

Instant Pacer::want(const std::string& key, std::int64_t mark, Duration first_delay, Instant time) {
  const auto [found, is_new] = entries_.try_emplace(key);
  Entry& entry = found->second;
  // A moment further off than its delay means that the clock was set back.
  if (is_new || entry.mark != mark || entry.due > time + entry.delay)
    entry = {mark, first_delay, time + first_delay};
  entry.wanted = true;
  return entry.due;
}

void Pacer::tried(const std::string& key, Instant time) {
  Entry& entry = entries_[key];
  entry.delay = std::clamp(entry.delay * 2, shortest_retry, longest_retry);
  entry.due = time + entry.delay;
}

void Pacer::failed(const std::string& key) { ++entries_[key].failures; }

int Pacer::failures(const std::string& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? 0 : found->second.failures;
}

void Pacer::sweep() {
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.wanted; });
  for (auto& entry : entries_) entry.second.wanted = false;
}

}  // namespace drudge
