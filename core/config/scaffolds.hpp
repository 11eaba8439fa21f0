// The files of config/plugins, which are built into the program.
#pragma once

#include <string_view>

namespace drudge {

// By its path there.
std::string_view scaffold_file(std::string_view name);

}  // namespace drudge
