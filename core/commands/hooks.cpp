#include "commands/groups.hpp"

namespace drudge {

void add_hooks(Commands&) {}

}  // namespace drudge
