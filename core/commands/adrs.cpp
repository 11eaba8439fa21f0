#include "commands/groups.hpp"

namespace drudge {

void add_adrs(Commands&) {}

}  // namespace drudge
