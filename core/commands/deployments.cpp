#include "commands/groups.hpp"

namespace drudge {

void add_deployments(Commands&) {}

}  // namespace drudge
