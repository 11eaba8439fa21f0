// The templates of config/prompts, which are built into the program.
#pragma once

#include <span>
#include <string_view>

namespace drudge {

struct BuiltInPrompt {
  std::string_view name;
  std::string_view purpose;
  std::string_view text;
};

std::span<const BuiltInPrompt> built_in_prompts();

}  // namespace drudge
