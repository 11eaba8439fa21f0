#include "commands/groups.hpp"

namespace drudge {

void add_bundles(Commands&) {}

}  // namespace drudge
