// What a build with -Ddashboard=false has in place of the generated file.
#include "dashboard/assets.hpp"

namespace drudge::dashboard {

std::span<const Asset> assets() { return {}; }

}  // namespace drudge::dashboard
