// Loads a built harness, and gathers what it reports of one run.
#pragma once

#include "plugin/harness.hpp"

namespace drudge::testing {

// The options' values are JSON.
Harness load_harness(const std::string& name, const Options& options = {});

struct Transcript {
  Prices prices;
  std::vector<AgentEvent> events;
  Digest digest;
  int exit_code = 0;

  // Prices the usage as the supervisor does.
  void add(const std::vector<AgentEvent>& more);

  template <class Event>
  std::vector<Event> all() const {
    std::vector<Event> found;
    for (const AgentEvent& event : events) {
      if (const auto* wanted = std::get_if<Event>(&event)) found.push_back(*wanted);
    }
    return found;
  }
  // "finished", "failed", "unknown_conversation", or a refusal's kind.
  std::string outcome() const;
  bool asks_to_stop() const { return digest.refusal && digest.refusal->stop; }
  Resume resume() const { return {digest.conversation, digest.state}; }
  // One event a line.
  std::string text() const;
};

}  // namespace drudge::testing
