// The schema, as the steps that build it. A released step never changes.
#pragma once

#include <span>
#include <string_view>

namespace drudge {

std::span<const std::string_view> migrations();
inline int schema_version() { return static_cast<int>(migrations().size()); }

}  // namespace drudge
