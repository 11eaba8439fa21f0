#include "session/handback.hpp"

#include <fcntl.h>

#include <array>

#include "util/secrets.hpp"

namespace drudge {
namespace {

struct File {
  const char* name;
  const char* stored_as;
  std::string Handback::* text;
};

constexpr std::array<File, 5> files{{{"PR.md", "pull-requests/PR.md", &Handback::summary},
                                     {"QUESTIONS.md", "QUESTIONS.md", &Handback::questions},
                                     {"FOLLOWUPS.md", "FOLLOWUPS.md", &Handback::follow_ups},
                                     {"RELEASE.md", "RELEASE.md", &Handback::release},
                                     {"RELEASE_PLAYBOOK.md", "RELEASE_PLAYBOOK.md", &Handback::playbook}}};

// A link could lead to any file of the user's, and a pipe would never end. One read takes the first 64 KiB.
std::string read_untrusted(const fs::path& file) {
  if (fs::is_symlink(file.parent_path()) || !fs::is_regular_file(fs::symlink_status(file))) return {};
  const std::string bytes = open_file(file, O_RDONLY | O_NOFOLLOW).read_some().value_or("");
  return std::string{trim(mask_secrets(saved_text(printable(to_utf8(bytes)), file.native())))};
}

}  // namespace

std::vector<fs::path> handback_files(const fs::path& directory) {
  std::vector<fs::path> paths;
  paths.reserve(files.size());
  for (const File& file : files) paths.push_back(directory / ".drudge" / file.name);
  return paths;
}

void clear_handback(const fs::path& directory) {
  const fs::path folder = directory / ".drudge";
  if (!fs::is_directory(fs::symlink_status(folder))) fs::remove(folder);
  make_ignored_directory(folder);
  for (const fs::path& file : handback_files(directory)) fs::remove_all(file);
}

Handback read_handback(const std::vector<fs::path>& directories) {
  Handback handback;
  for (const File& file : files) {
    for (const fs::path& directory : directories) {
      if ((handback.*file.text).empty())
        handback.*file.text = read_untrusted(directory / ".drudge" / file.name);
    }
  }
  return handback;
}

void store_handback(const Handback& handback, const fs::path& run_directory) {
  for (const File& file : files) {
    if ((handback.*file.text).empty()) continue;
    fs::create_directories((run_directory / file.stored_as).parent_path());
    replace_file(run_directory / file.stored_as, handback.*file.text + "\n");
  }
}

Handback stored_handback(const fs::path& run_directory) {
  Handback handback;
  for (const File& file : files) handback.*file.text = read_untrusted(run_directory / file.stored_as);
  return handback;
}

}  // namespace drudge
