#include "commands/groups.hpp"

namespace drudge {

void add_plugins(Commands&) {}

}  // namespace drudge
