// One run of a harness in the test's own process, with its events decoded.
#pragma once

#include "plugin/harness_calls.hpp"

namespace drudge {

class HarnessRun : public HarnessCalls {
 public:
  using HarnessCalls::HarnessCalls;

  std::vector<AgentEvent> read(Channel channel, std::string_view line) {
    return decode_events(HarnessCalls::read(channel, line));
  }
  std::vector<AgentEvent> poll() { return decode_events(HarnessCalls::poll()); }
  std::vector<AgentEvent> finish(int exit_code) { return decode_events(HarnessCalls::finish(exit_code)); }

  std::string& input() { return output.input; }
  bool wants_input_closed() const { return output.close_input; }
};

}  // namespace drudge
