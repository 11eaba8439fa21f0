#include "commands/groups.hpp"

namespace drudge {

void add_tray(Commands&) {}

}  // namespace drudge
