// The dashboard's files, which are built into the program.
#pragma once

#include <span>
#include <string_view>

namespace drudge::dashboard {

struct Asset {
  // As in a request: "/" for the page, and "/app.js" and the like for what it loads.
  std::string_view path;
  std::string_view content_type;
  std::string_view bytes;
};

// Empty in a build with -Ddashboard=false. None holds a secret, an inline script or an inline style.
std::span<const Asset> assets();

}  // namespace drudge::dashboard
