// One run of a harness, with its events still as the text that it gave.
#pragma once

#include "plugin/call.hpp"
#include "plugin/harness.hpp"

namespace drudge {

// Each call throws OutsideFailure if the harness fails.
class HarnessCalls {
 public:
  HarnessCalls(const Harness& harness, const AgentRequest& request);
  HarnessCalls(const HarnessCalls&) = delete;
  HarnessCalls& operator=(const HarnessCalls&) = delete;
  ~HarnessCalls() { table_.destroy(run_); }

  const Program& program() const { return program_; }
  Strings read(Channel channel, std::string_view line);
  bool polls() const { return poll_table_ != nullptr; }
  Strings poll();
  Strings finish(int exit_code);

  HarnessOutput output;

 private:
  template <class Invoke>
  Strings events_of(Invoke invoke);

  Plugin plugin_;
  const drudge_harness& table_;
  const drudge_harness_poll* poll_table_;
  void* run_ = nullptr;
  Program program_;
};

// Without those of a type that is not a harness's to give.
std::vector<AgentEvent> decode_events(const Strings& texts);

}  // namespace drudge
