// Semantic versions, and what commit messages say of the next one.
#pragma once

#include <array>

#include "model/ids.hpp"

namespace drudge {

enum class Bump { patch, minor, major };
BOOST_DESCRIBE_ENUM(Bump, patch, minor, major)

using Version = std::array<std::int64_t, 3>;

// Nothing unless the tag is the prefix and three numbers, so a pre-release has none.
std::optional<Version> version_of(std::string_view tag, std::string_view prefix);
std::string next_tag(std::string_view prefix, const Version& previous, Bump bump);
// As "v2.0.0-rc.1" is.
bool is_prerelease(std::string_view tag);
// Stricter than git, since an agent may have written it.
bool is_tag_name(std::string_view tag);

struct LoggedCommit {
  Commit commit;
  std::string message;
};

// By Conventional Commits. Nothing when no commit matters to a user. Before 1.0.0 a breaking change is minor,
// and a first release is at least that.
std::optional<Bump> bump_for(const std::vector<LoggedCommit>& commits, const Version& previous);
// Markdown, with the commits under a heading for each kind.
std::string release_notes(const std::vector<LoggedCommit>& commits);

}  // namespace drudge
