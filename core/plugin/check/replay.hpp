// Feeds an agent's output to a harness, and holds it to the rules for events.
#pragma once

#include "plugin/check/suite.hpp"
#include "plugin/harness_calls.hpp"

namespace drudge::conformance {

Harness harness_of(const Trial& trial);
// Its workspace, its scratch and its home are in the trial's folder.
AgentRequest request_for(const Trial& trial);

// Each call throws for an event that drudge would have to skip.
class Replay {
 public:
  explicit Replay(const Trial& trial) : Replay{harness_of(trial), request_for(trial)} {}

  void read(Channel channel, std::string_view line) { add(run_.read(channel, line)); }
  void finish(int exit_code);
  const Digest& digest() const { return digest_; }

 private:
  Replay(const Harness& harness, const AgentRequest& request)
      : run_{harness, request}, prices_{harness.describe().prices} {}
  void add(const Strings& texts);

  HarnessCalls run_;
  Prices prices_;
  Digest digest_;
};

// One for each file, and for each NAME.jsonl in a folder. Throws for a path that gives none.
Suite recording_checks(const std::vector<fs::path>& paths);

}  // namespace drudge::conformance
