#include "commands/groups.hpp"

namespace drudge {

void add_prompts(Commands&) {}

}  // namespace drudge
