// The command line of Codex, and the file of rules that goes with it.
#pragma once

#include <filesystem>

#include "common/launch.hpp"

namespace drudge::codex {

// The reply to `start`.
sdk::Object command(sdk::View request);

// Lifts the allowed commands out of codex's sandbox, and forbids `git push`. codex reads rules only from the
// user's own settings and from the workspace, so they stand in the workspace, hidden from git, while this
// lives.
class RulesFile {
 public:
  explicit RulesFile(sdk::View request);
  RulesFile(const RulesFile&) = delete;
  RulesFile& operator=(const RulesFile&) = delete;
  ~RulesFile();

 private:
  std::filesystem::path folder_;
};

// Removes the rules that a killed run has left in the workspace.
void remove_rules(sdk::View request);

}  // namespace drudge::codex
