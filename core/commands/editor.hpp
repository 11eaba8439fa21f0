// Lets a person change a text in their own editor.
#pragma once

#include "commands/context.hpp"

namespace drudge {

// Hands what was saved to `use`. If that throws an Error, the file stays, and the hint says where.
// Throws Invalid, with `otherwise` as its hint, when this caller has no editor.
void edit_in_editor(const Caller& caller, const std::string& file_name, std::string_view text,
                    const std::function<void(const std::string&)>& use, Hint otherwise);

}  // namespace drudge
