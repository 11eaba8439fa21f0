// The files of config/ that are built into the program.
#pragma once

#include <string_view>

namespace drudge::embedded {

std::string_view default_settings();
std::string_view default_prompt();
std::string_view demo_agent();

}  // namespace drudge::embedded
