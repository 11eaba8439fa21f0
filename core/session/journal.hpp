// A Session's events as they happen: stored in its run directory, and summed up.
#pragma once

#include "session/run_directory.hpp"

namespace drudge {

class Journal {
 public:
  explicit Journal(const RunDirectory& directory) : file_{open_for_appending(directory.events())} {}

  // Masks the secrets in its text.
  void add(AgentEvent event);
  void notice(std::string text) { add(event::Notice{std::move(text)}); }
  // Events are written in batches, since an agent may print thousands of lines a second.
  void flush();

  const Digest& digest() const { return digest_; }

 private:
  Fd file_;
  std::string unwritten_;
  Digest digest_;
};

}  // namespace drudge
