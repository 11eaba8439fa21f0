// One run of a harness in the test's own process, with its events decoded.
#pragma once

#include "plugin/harness_calls.hpp"

namespace drudge {

class HarnessRun {
 public:
  HarnessRun(const Harness& harness, const AgentRequest& request) : calls_{harness, request} {}

  const Program& program() const { return calls_.program(); }
  std::vector<AgentEvent> read(Channel channel, std::string_view line) {
    return decode_events(calls_.read(channel, line));
  }
  bool polls() const { return calls_.polls(); }
  std::vector<AgentEvent> poll() { return decode_events(calls_.poll()); }
  std::vector<AgentEvent> finish(int exit_code) { return decode_events(calls_.finish(exit_code)); }

  std::string& input() { return calls_.output.input; }
  bool wants_input_closed() const { return calls_.output.close_input; }

 private:
  HarnessCalls calls_;
};

}  // namespace drudge
