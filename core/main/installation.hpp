// How the running program came to be where it is.
#pragma once

#include "model/ids.hpp"
#include "util/files.hpp"
#include "util/types.hpp"

namespace drudge {

// `checkout` runs in its build folder, `source` is a `meson install`, and `package` came as a .deb.
enum class InstalledBy { checkout, source, package, unknown };
BOOST_DESCRIBE_ENUM(InstalledBy, checkout, source, package, unknown)

struct Installation {
  InstalledBy by = InstalledBy::unknown;
  // The checkout, or the prefix where it is now.
  fs::path root;
  // The rest is for `source`. The address is empty when the source was not from git.
  std::string url;
  // Empty for the repository's default.
  std::string branch;
  Commit commit;
  Strings meson_options;
};

// From what stands beside the program: Meson's own files, or the `origin` that packaging/ installs.
Installation find_installation(const fs::path& program);

}  // namespace drudge
