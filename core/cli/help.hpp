// Help, made from the table of commands.
#pragma once

#include "commands/command.hpp"

namespace drudge {

struct GlobalOption {
  std::string name;
  // Empty for a flag.
  std::string value;
  std::string help;

  std::string written() const { return value.empty() ? name : name + " " + value; }
};
const std::vector<GlobalOption>& global_options();

// Those whose names start with `group`; all of them for an empty one. Commands with no group come first, then
// each group in the order of its first command.
std::vector<const Command*> commands_in_order(const std::string& group);
// "drudge task show ID [options]"
std::string usage_line(const Command& command);
// How each parameter is written, and what it means.
std::vector<std::pair<std::string, std::string>> parameter_help(const Command& command);

void render_overview(Page& page, const std::string& group);
void render_usage(Page& page, const Command& command);

// The refusal for words that name no command.
Invalid unknown_command(const std::string& words);

}  // namespace drudge
