// Judges a tool call by the Session's permissions. What it cannot make out, it refuses.
#pragma once

#include <set>

#include "agents/acp/script.hpp"
#include "common/launch.hpp"
#include "common/machine.hpp"

namespace drudge::acp {

// All that the agent has said of one tool call.
struct ToolUse {
  std::string kind = "other";
  // A script, or a list of words.
  sdk::Value command;
  std::string directory;
  std::set<std::string> paths;

  // Takes a tool call, or an update of one.
  void add(sdk::View update);
};

class Policy {
 public:
  explicit Policy(sdk::View request);

  bool allows_all() const { return access_ == common::Access::full; }
  // Why the call is refused; empty when it is allowed.
  std::string objection(const ToolUse& use) const;

 private:
  // The directories that a command may be in, since any `cd` before it may have failed.
  using Places = std::set<common::fs::path>;

  std::string judge_script(const ToolUse& use) const;
  std::string judge_command(const Command& command, Places& places) const;
  std::string judge_git(std::vector<Word> words, Places places) const;
  std::string judge_arguments(const std::vector<Word>& words, std::size_t first, const Places& places) const;
  std::string judge_path(const Word& path, const Places& places) const;
  std::string enter(const Word& directory, Places& places) const;
  // How many of the words an allowed command accounts for; 0 when none begins them.
  std::size_t allowed_length(const std::vector<Word>& words) const;

  common::Access access_;
  common::fs::path workspace_;
  common::Strings allowed_scripts_;
  std::vector<Command> allowed_;
};

}  // namespace drudge::acp
