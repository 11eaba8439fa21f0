// Takes an allowed shell command apart as the agent CLIs do, since they judge each simple command by itself.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace drudge::common {

struct SimpleCommand {
  // As it was written.
  std::string text;
  // Without their quotes. Nothing is expanded.
  std::vector<std::string> words;
};

// The parts of a list or a pipeline. What stands in quotes or parentheses stays together.
std::vector<SimpleCommand> simple_commands(std::string_view script);

}  // namespace drudge::common
