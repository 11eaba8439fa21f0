// The processes of one Session, as its supervisor runs them: one command at a time, with whatever earlier
// commands left running in the background. The calling process must be a subreaper.
#pragma once

#include <list>

#include "model/session.hpp"
#include "util/process.hpp"

namespace drudge {

// The supervisor's other half has died, it was told to exit, or its stream has dropped. It records no ending.
struct Interrupted : std::exception {};

class Tree {
 public:
  using Sink = std::function<void(std::string_view)>;

  struct Job {
    Program program;
    Sink out;
    // Without one, stderr goes to `out`.
    Sink err;
    Deadline deadline;
    // Only until the first byte of output.
    Deadline first_output;
    // Called when no more output waits to be read.
    std::function<void()> caught_up;
    // Called after each read and at least once a second. A cause ends the job.
    std::function<std::optional<Cause>()> check;
    // What waits for its stdin, and whether that is all. Without these it reads nothing.
    std::string* input = nullptr;
    std::function<bool()> input_is_complete;
    // Called first when a cause ends the job, for its processes that are out of a signal's reach.
    std::function<void()> end_elsewhere;
  };

  struct Exit {
    Cause cause = Cause::exited;
    int code = 0;
  };

  // `stop` becomes readable when the Session is to stop, and `partner` when the other half dies.
  Tree(const Fd& stop, const Fd& partner);

  // Throws Interrupted.
  Exit run(const Job& job);
  // For a job's `check`: `signal` stops its process group while `decide` runs. Returns what that returns.
  bool hold_still(const std::function<bool()>& decide, int signal);
  bool is_asked_to_stop() const;
  // When the supervisor has been told to end, or its other half has died.
  void throw_if_interrupted() const;
  // Ends every process, and passes on the last of their output.
  void end_all();

 private:
  struct Output {
    Fd fd;
    Sink sink;
  };
  void wait(const Fd& input, bool heed_stop, Deadline deadline) const;
  void let_go();
  bool has_output() const;
  // Whether anything was read.
  bool read_outputs();
  std::optional<Cause> cause_to_end(const Job& job, bool heard) const;

  const Fd& stop_;
  const Fd& partner_;
  Fd signals_;
  pid_t leader_ = 0;
  Deadline let_go_again_;
  std::list<Output> outputs_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace drudge
