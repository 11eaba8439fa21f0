// What an agent writes in .drudge/ in its workspace: PR.md, QUESTIONS.md and the like. It is untrusted text.
#pragma once

#include <vector>

#include "util/files.hpp"
#include "util/text.hpp"

namespace drudge {

struct Handback {
  std::string summary;
  std::string questions;
  std::string follow_ups;
  // Of a release's agent.
  std::string release;
  std::string playbook;
};

std::vector<fs::path> handback_files(const fs::path& directory);
// Leaves an empty .drudge/ in `directory` that git ignores.
void clear_handback(const fs::path& directory);
// The first of each file that any of the directories holds, cut to size and with its secrets masked.
Handback read_handback(const std::vector<fs::path>& directories);

// The copies in a run directory.
void store_handback(const Handback& handback, const fs::path& run_directory);
Handback stored_handback(const fs::path& run_directory);

}  // namespace drudge
