#include "commands/groups.hpp"

namespace drudge {

void add_configuring(Commands&) {}

}  // namespace drudge
