#include "commands/groups.hpp"

namespace drudge {

void add_releases(Commands&) {}

}  // namespace drudge
