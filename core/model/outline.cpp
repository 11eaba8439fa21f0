#include "model/outline.hpp"

#include <algorithm>
#include <set>

#include "util/patterns.hpp"

namespace drudge {
namespace {

struct SectionLine {
  std::string section;
  std::string text;
};

// Leaves out headings and blocks of code.
std::vector<SectionLine> lines_by_section(std::string_view markdown) {
  std::vector<SectionLine> found;
  std::string section;
  Fences fences;
  // Text that is pasted from a page or a terminal brings no-break spaces and colours along.
  for (const std::string& line : lines(replace_all(printable(markdown), "\u00A0", " "))) {
    if (fences.is_code(line)) continue;
    if (line.starts_with("## ")) {
      section = lower(clip(trim(line.substr(3)), 40));
    } else {
      found.push_back({section, std::string{trim(line)}});
    }
  }
  return found;
}

// Only a phrase that goes on with a node's id names a step, so "tidy up after tests" stays prose.
ListedStep read_step(std::string_view text, bool done) {
  static const std::string phrase =
      fmt::format(R"(\b(?:depends\s+on|requires|after):?\s+({0}(?:(?:\s*,\s*|,?\s+and\s+){0})*))",
                  R"(n\d{2,}(?:-[\w-]*\w)?\b)");
  static const Pattern reference{"(?i)" + phrase};
  static const Pattern with_punctuation{fmt::format(R"((?i)\s*\(\s*{0}\s*\)|[\s,;]*{0})", phrase)};
  static const Pattern separator{R"(,?\s+and\s+|\s*,\s*)"};
  ListedStep step{std::string{trim(with_punctuation.replace(std::string{text}, ""))}, done};
  while (const auto match = reference.search(text)) {
    for (std::string& name : split(separator.replace(lower((*match)[1]), ","), ','))
      step.references.push_back(std::move(name));
    text.remove_prefix(text.find((*match)[0]) + (*match)[0].size());
  }
  return step;
}

std::vector<ListedFile> files_under(const std::vector<SectionLine>& all, const Strings& sections) {
  // A dash starts a note only after a space, since paths hold dashes too.
  static const Pattern bullet{R"(^[-*+]\s+(?:\[[ xX]\]\s+)?)"
                              R"((?:`([^`]+)`\s*[-–—:]?\s*(.*)|(.+?)(?:(?:\s+[-–—]|:)(?:\s+(.*))?)?)$)"};
  std::vector<ListedFile> files;
  std::set<std::string> seen;
  for (const SectionLine& line : all) {
    const auto match = contains(sections, line.section) ? bullet.search(line.text) : std::nullopt;
    if (!match) continue;
    ListedFile file{(*match)[1] + (*match)[3], (*match)[2] + (*match)[4]};
    if (seen.insert(file.path).second) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace

bool Fences::is_code(std::string_view line) {
  static const Pattern fence{R"(^\s*(`{3,}|~{3,})([^`]*)$)"};
  const auto mark = fence.search(line);
  if (!mark) return is_open();
  if (!is_open()) {
    open_ = (*mark)[1];
  } else if ((*mark)[1].starts_with(open_) && trim((*mark)[2]).empty()) {
    open_.clear();
  }
  return true;
}

Outline read_outline(std::string_view markdown) {
  static const Pattern checkbox{R"(^[-*+]\s+\[([ xX])\]\s+(.+)$)"};
  static const Strings without_steps{"acceptance criteria", "acceptance",    "evidence log", "evidence",
                                     "dependencies",        "files created", "files",        "tests",
                                     "description",         "notes",         "out of scope"};
  const std::vector<SectionLine> all = lines_by_section(markdown);
  Outline outline{.files = files_under(all, {"files created", "files"}),
                  .tests = files_under(all, {"tests"})};
  if (outline.tests.empty()) {
    std::ranges::copy_if(outline.files, std::back_inserter(outline.tests),
                         [](const ListedFile& file) { return contains(lower(file.path), "test"); });
  }
  const bool has_tasks = std::ranges::count(all, "tasks", &SectionLine::section) > 0;
  for (const SectionLine& line : all) {
    if (has_tasks ? line.section != "tasks" : contains(without_steps, line.section)) continue;
    if (const auto match = checkbox.search(line.text))
      outline.steps.push_back(read_step((*match)[2], (*match)[1] != " "));
  }
  return outline;
}

}  // namespace drudge
