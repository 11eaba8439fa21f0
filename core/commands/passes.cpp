// task plan, split, judge, audit and ask
#include "commands/groups.hpp"

namespace drudge {

void add_passes(Commands&) {}

}  // namespace drudge
