#include "sandboxes/bwrap/toolchains.hpp"

#include <algorithm>
#include <set>

namespace drudge::bwrap {
using namespace common;
namespace {

// What stands beside a `bin` may as well be a login or a project, so only these names are shown.
constexpr std::array installation_parts{"bin",     "lib",     "lib64",    "libexec", "include",
                                        "share",   "shims",   "versions", "version", "installs",
                                        "plugins", "pyenv.d", "rbenv.d",  "tools",   "pyvenv.cfg"};
// A folder with one of these is a toolchain and nothing else: Go, a JDK, a conda prefix, Homebrew.
constexpr std::array signs_of_a_toolchain{"pkg/tool", "lib/jvm.cfg", "conda-meta", "Cellar"};
// Where version managers keep what their programs on PATH start, in the home.
constexpr std::array managed{".rustup",    ".local/share/mise",      ".config/mise", ".tool-versions",
                             ".local/lib", ".local/share/uv/python", ".asdf"};

bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

fs::path resolved(const fs::path& path) {
  std::error_code unreadable;
  return fs::weakly_canonical(path, unreadable);
}

class Finder {
 public:
  explicit Finder(std::vector<fs::path> hidden) : private_{std::move(hidden)} { private_.push_back(home()); }

  void show(const fs::path& path) {
    if (!is_shown(path) && !is_private(path) && is_there(path)) shown_.insert(path);
  }

  void show_programs_in(const fs::path& folder) {
    if (is_system(folder) || is_private(folder) || !is_there(folder)) return;
    show_installation_of(folder);
    show(folder);
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator{folder, unreadable}) {
      if (entry.is_symlink(unreadable) && entry.is_regular_file(unreadable)) show_program(entry);
    }
  }

  // With each link on the way to it.
  void show_program(fs::path path) {
    std::error_code error;
    if (!is_there(path)) return;
    while (fs::is_symlink(path, error)) {
      const fs::path target = fs::read_symlink(path);
      if (!is_shown(path)) links_.insert(path);
      path = (path.parent_path() / target).lexically_normal();
    }
    if (is_shown(path)) return;
    const auto packages = std::find(path.begin(), path.end(), "node_modules");
    if (packages != path.end()) {
      fs::path outermost;
      std::for_each(path.begin(), std::next(packages), [&](const fs::path& part) { outermost /= part; });
      show(outermost);
    } else {
      show_installation_of(path.parent_path());
    }
    show(path);
  }

  std::vector<fs::path> paths() {
    for (const fs::path& link : links_) show(link);
    std::vector<fs::path> outermost;
    for (const fs::path& path : shown_) {
      if (outermost.empty() || !is_within(path, outermost.back())) outermost.push_back(path);
    }
    return outermost;
  }

 private:
  static bool is_system(const fs::path& path) {
    return std::ranges::any_of(system_folders(), [&](const fs::path& top) { return is_within(path, top); }) &&
           !is_within(path, home());
  }
  bool is_shown(const fs::path& path) const {
    return is_system(path) ||
           std::ranges::any_of(shown_, [&](const fs::path& other) { return is_within(path, other); });
  }
  bool is_private(const fs::path& path) const {
    const fs::path real = resolved(path);
    return real == "/tmp" || std::ranges::any_of(private_, [&](const fs::path& other) {
             return is_within(other, path) || is_within(resolved(other), real);
           });
  }

  void show_installation_of(const fs::path& folder) {
    const fs::path top = folder.parent_path();
    if (folder.filename() == ".bin" && top.filename() == "node_modules") return show(top);
    if ((folder.filename() != "bin" && folder.filename() != "shims") || is_private(top) ||
        top == home() / ".local") {
      return;
    }
    if (std::ranges::any_of(signs_of_a_toolchain, [&](const char* sign) { return is_there(top / sign); }))
      show(top);
    for (const char* part : installation_parts) show(top / part);
  }

  std::vector<fs::path> private_;
  std::set<fs::path> shown_;
  std::set<fs::path> links_;
};

}  // namespace

const std::vector<fs::path>& system_folders() {
  static const std::vector<fs::path> folders{"/usr",   "/bin", "/sbin", "/lib",      "/lib32",
                                             "/lib64", "/etc", "/opt",  "/nix/store"};
  return folders;
}

std::vector<fs::path> toolchain_paths(const std::vector<fs::path>& programs,
                                      const std::vector<fs::path>& hidden) {
  Finder finder{hidden};
  if (!home().empty()) {
    for (const char* path : managed) finder.show(home() / path);
  }
  for (const fs::path& folder : search_path()) finder.show_programs_in(folder);
  for (const fs::path& program : programs) finder.show_program(program);
  return finder.paths();
}

}  // namespace drudge::bwrap
