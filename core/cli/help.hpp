// Help, made from the table of commands.
#pragma once

#include "commands/command.hpp"

namespace drudge {

// The commands whose names start with `group`; all of them for an empty one.
void render_overview(Page& page, const std::string& group);
void render_usage(Page& page, const Command& command);

// The refusal for words that name no command.
Invalid unknown_command(const std::string& words);

}  // namespace drudge
