#include "commands/groups.hpp"

namespace drudge {

void add_backups(Commands&) {}

}  // namespace drudge
