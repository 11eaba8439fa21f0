// What the end of a Session means for the Session and for its Task.
#pragma once

#include "model/session.hpp"

namespace drudge {

// All that close-out found.
struct Findings {
  // Nothing when the supervisor died, or the stream from another machine dropped.
  std::optional<Ending> ending;
  bool stream_dropped = false;
  bool work_is_stranded = false;
  Digest digest;
  std::string questions;
  // The branches hold the same files as before the Session.
  bool changed_nothing = false;
  // Where the agent ran.
  fs::path workspace;
  // How many checks in a row were interrupted before this Session.
  int interrupted_checks = 0;
};

// Sets the Session's outcome, and moves the Task on unless a person has moved it already.
void conclude(Session& session, Task& task, Changes& changes, const Findings& findings);

}  // namespace drudge
