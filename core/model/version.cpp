#include "model/version.hpp"

#include <algorithm>

#include "util/patterns.hpp"

namespace drudge {
namespace {

// In the order of the notes.
enum class Weight { breaking, feature, fix, other, chore };
constexpr std::array headings{"Breaking changes", "Features", "Fixes", "Other changes", "Maintenance"};

struct Entry {
  Weight weight{};
  std::string words;
};

Entry entry_of(const std::string& message) {
  static const Pattern conventional{
      R"(^(?i:(feat|fix|perf|revert|build|chore|ci|docs|refactor|style|test))(?:\(([^)]*)\))?(!)?:\s*(.+))"};
  static const Pattern footer{R"((?m)^BREAKING[ -]CHANGE:)"};
  const std::string title = first_line(message);
  const auto parts = conventional.search(title);
  if (!parts) return {footer.found_in(message) ? Weight::breaking : Weight::other, title};
  const std::string type = lower(parts->at(1));
  const std::string words = parts->at(2).empty() ? parts->at(4) : parts->at(2) + ": " + parts->at(4);
  if (!parts->at(3).empty() || footer.found_in(message)) return {Weight::breaking, words};
  if (type == "feat") return {Weight::feature, words};
  if (type == "fix" || type == "perf") return {Weight::fix, words};
  return type == "revert" ? Entry{Weight::fix, title} : Entry{Weight::chore, words};
}

}  // namespace

std::optional<Version> version_of(std::string_view tag, std::string_view prefix) {
  static const Pattern numbers{R"(^(\d{1,15})\.(\d{1,15})\.(\d{1,15})$)"};
  const auto parts = tag.starts_with(prefix) ? numbers.search(tag.substr(prefix.size())) : std::nullopt;
  if (!parts) return std::nullopt;
  return Version{std::stoll(parts->at(1)), std::stoll(parts->at(2)), std::stoll(parts->at(3))};
}

std::string next_tag(std::string_view prefix, const Version& previous, Bump bump) {
  const auto [first, second, third] = previous;
  if (bump == Bump::major) return fmt::format("{}{}.0.0", prefix, first + 1);
  if (bump == Bump::minor) return fmt::format("{}{}.{}.0", prefix, first, second + 1);
  return fmt::format("{}{}.{}.{}", prefix, first, second, third + 1);
}

bool is_prerelease(std::string_view tag) {
  static const Pattern suffix{R"(\d+\.\d+\.\d+-)"};
  return suffix.found_in(tag);
}

bool is_tag_name(std::string_view tag) {
  static const Pattern name{R"(^@?\w+(?:[-./+@]\w+)*$)"};
  constexpr std::size_t longest = 100;
  return tag.size() <= longest && name.found_in(tag) && !tag.ends_with(".lock") && !contains(tag, ".lock/") &&
         tag.find_first_of("0123456789") != std::string_view::npos;
}

std::optional<Bump> bump_for(const std::vector<LoggedCommit>& commits, const Version& previous) {
  Weight most = Weight::chore;
  for (const LoggedCommit& commit : commits) most = std::min(most, entry_of(commit.message).weight);
  if (most == Weight::chore) return std::nullopt;
  if (most == Weight::breaking && previous.front() > 0) return Bump::major;
  return most <= Weight::feature || previous == Version{} ? Bump::minor : Bump::patch;
}

std::string release_notes(const std::vector<LoggedCommit>& commits) {
  constexpr std::size_t most_in_a_section = 50;
  std::map<Weight, Strings> sections;
  for (const LoggedCommit& commit : commits) {
    const Entry entry = entry_of(commit.message);
    sections[entry.weight].push_back(
        fmt::format("- {} ({})", clip(entry.words, 200), abbreviated(commit.commit)));
  }
  Strings parts;
  for (auto& [weight, items] : sections) {
    if (const std::size_t count = items.size(); count > most_in_a_section) {
      items.resize(most_in_a_section);
      items.push_back(fmt::format("- and {} more", count - most_in_a_section));
    }
    parts.push_back(
        fmt::format("## {}\n\n{}", headings.at(static_cast<std::size_t>(weight)), join(items, "\n")));
  }
  return join(parts, "\n\n");
}

}  // namespace drudge
