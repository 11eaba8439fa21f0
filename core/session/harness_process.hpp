// A Session's harness, in a process of its own, so that the supervisor outlives its crash or its hang.
#pragma once

#include "session/harness_wire.hpp"
#include "session/run_directory.hpp"

namespace drudge {

// Once the harness has failed, the calls that follow an agent do nothing.
class HarnessProcess {
 public:
  // Takes the events of one call.
  using Sink = std::function<void(std::vector<AgentEvent>)>;

  HarnessProcess() = default;
  // Forks, so there must be no other thread. The process ends when every copy of this object has gone.
  HarnessProcess(const RunDirectory& directory, const Plan& plan);

  // Begins a run, and returns the agent's command. Throws as throw_if_failed does.
  Program start(const AgentRequest& request);
  // Each line ends in a line feed. The harness reads them while the caller goes on, and the next call gives
  // their events.
  void read(Channel channel, std::string_view lines, const Sink& sink);
  void catch_up(const Sink& sink);
  void poll(const Sink& sink);
  void finish(int exit_code, const Sink& sink);

  // Bytes that wait for the agent's stdin. The caller removes what it has written.
  std::string& input() { return input_; }
  bool wants_input_closed() const { return close_input_; }

  bool has_failed() const { return failure_ != nullptr; }
  // OutsideFailure for the harness's own fault, and Interrupted when something else killed its process.
  void throw_if_failed() const;

 private:
  struct Replies {
    // The events of each call.
    std::vector<Strings> calls;
    std::string last;
  };
  void ask(wire::Word word, std::string_view body, const Sink& sink);
  Replies take_replies();
  void blame(std::string_view what);

  PluginFile plugin_;
  fs::path stream_;
  pid_t pid_ = 0;
  Fd requests_;
  Fd replies_;
  wire::Inbox inbox_;
  std::string input_;
  bool close_input_ = false;
  bool awaits_replies_ = false;
  std::exception_ptr failure_;
};

}  // namespace drudge
