// The files of config/ that are built into the program.
#pragma once

#include <string_view>

namespace drudge::embedded {

std::string_view default_settings();
std::string_view setting_help();
std::string_view outside_rules();
std::string_view demo_agent();
std::string_view ticket_schema();
std::string_view packet_schema();
std::string_view manifest_schema();
std::string_view sandbox_schema();
std::string_view answer_schemas();
std::string_view handoff_schema();

}  // namespace drudge::embedded
