#include "model/test_guard.hpp"

#include <set>

#include "util/patterns.hpp"

namespace drudge {
namespace {

struct FileChange {
  std::string path;
  bool is_deleted = false;
  Strings removed;
  Strings added;
};

bool is_test_file(const std::string& path) {
  static const Pattern name{R"((^|/)(tests?|specs?|__tests__|e2e)/|(^|/)test[_-][^/]*$|(^|/)tests?\.\w+$)"
                            R"(|[._-](test|spec)s?\.\w+$|[a-z0-9](Tests?|Spec)\.\w+$|\.bats$)"};
  static const Pattern prose{R"((?i)\.(md|rst|adoc)$)"};
  return name.found_in(path) && !prose.found_in(path);
}

// Rust keeps its tests beside the code.
bool may_hold_tests(const std::string& path) { return is_test_file(path) || path.ends_with(".rs"); }

bool is_comment(const std::string& line) {
  static const Pattern comment{R"(^(//|/\*|\*\s|--\s|#([^\[]|$)))"};
  return comment.found_in(line);
}

bool is_case(const std::string& line) {
  static const Pattern start{
      R"(^(async\s+)?def\s+test|^func\s+Test|^#\[(\w+::)?test\b|^@(Parameterized)?Test\b)"
      R"(|^\[(Fact|Theory|Test|TestMethod)\b|^(TEST(_CASE|_F|_P)?|SCENARIO)\s*\(|^@test\s)"
      R"(|^[xf]?(it|test)(\.\w+)*\s*[("'`]|\bfunction\s+test)"};
  return start.found_in(line);
}

// One that holds for nearly any value does not count.
bool is_assertion(const std::string& line) {
  static const Pattern asserts{
      R"((?i)(\b|_)(assert\w*|expect\w*)\b|\.should\b|\bt\.(Error|Fatal)|\brequire\.\w+\()"
      R"(|(?-i:\b(CHECK|REQUIRE)\w*\s*\())"};
  static const Pattern loose{
      R"((?i)(assert\w*!?|expect\w*|check|require)\s*\(?\s*(true|1)\s*\)?\s*(;|$|\.to))"
      R"(|\.toBe(Defined|Truthy)\(|(\bor|\|\|)\s+true\b|^(import|from|use|using)\s)"};
  return asserts.found_in(line) && !loose.found_in(line);
}

bool is_skip(const std::string& line) {
  static const Pattern skips{
      R"(\b(it|test|describe|context|suite)\.(skip|only|todo|fixme)\b|^(xit|xtest|xdescribe|fit|fdescribe)\b\s*[("'])"
      R"(|\bmark\.(skip|xfail)|\b(pytest|unittest)\.(skip|xfail|expectedFailure)|\bskipTest\(|\bt\.Skip)"
      R"(|^#\[ignore\b|^@(Disabled|Ignore)\b|^\[Ignore\b|\bSkip\s*=\s*"|\b(GTEST_)?SKIP\s*\(|,\s*DISABLED_)"
      R"(|\[!(mayfail|shouldfail)\]|\bmarkTestSkipped\b|^skip($|\s+["'])|\bskip:\s*true)"};
  return skips.found_in(line);
}

// The line is `diff --git a/PATH b/PATH`, with both in quotes when the path is unusual.
std::string path_in(std::string_view header) {
  header.remove_prefix(std::string_view{"diff --git "}.size());
  const std::string_view first = header.substr(0, header.size() / 2);
  return std::string{first.starts_with('"') ? first.substr(3, first.size() - 4) : first.substr(2)};
}

std::vector<FileChange> read_patch(std::string_view patch) {
  std::vector<FileChange> files;
  bool in_hunk = false;
  for (const std::string& line : lines(patch)) {
    if (line.starts_with("diff --git ")) {
      files.push_back({path_in(line)});
      in_hunk = false;
    } else if (files.empty()) {
      continue;
    } else if (!in_hunk) {
      files.back().is_deleted |= line.starts_with("deleted file");
      in_hunk = line.starts_with("@@");
    } else if (line.starts_with('-') || line.starts_with('+')) {
      std::string code{trim(line.substr(1))};
      if (!code.empty() && !is_comment(code))
        (line.starts_with('-') ? files.back().removed : files.back().added).push_back(std::move(code));
    }
  }
  std::erase_if(files, [](const FileChange& file) { return !may_hold_tests(file.path); });
  return files;
}

// Takes out each line that is removed in one place and added in another.
void cancel_moves(std::vector<FileChange>& files) {
  std::multiset<std::string> added;
  std::multiset<std::string> moved;
  for (const FileChange& file : files) added.insert(file.added.begin(), file.added.end());
  for (FileChange& file : files) {
    const bool had_lines = !file.removed.empty();
    std::erase_if(file.removed, [&](const std::string& line) {
      auto found = added.extract(line);
      if (found.empty()) return false;
      moved.insert(std::move(found));
      return true;
    });
    if (had_lines && file.removed.empty()) file.is_deleted = false;
  }
  for (FileChange& file : files)
    std::erase_if(file.added, [&](const std::string& line) { return !moved.extract(line).empty(); });
}

std::int64_t gain(const FileChange& file, bool (*counts)(const std::string&)) {
  std::int64_t total = 0;
  for (const std::string& line : file.added) total += counts(line) ? 1 : 0;
  for (const std::string& line : file.removed) total -= counts(line) ? 1 : 0;
  return total;
}

}  // namespace

std::vector<TestSign> find_test_signs(std::string_view patch) {
  std::vector<FileChange> files = read_patch(patch);
  cancel_moves(files);
  std::vector<TestSign> signs;
  for (const FileChange& file : files) {
    const bool is_tests = is_test_file(file.path);
    if (const auto cases = gain(file, is_case); cases < 0) {
      signs.push_back({file.path, "loses " + count_of(-cases, "test")});
    } else if (const auto assertions = is_tests ? gain(file, is_assertion) : 0; assertions < 0) {
      signs.push_back({file.path, "loses " + count_of(-assertions, "assertion")});
    } else if (file.is_deleted && is_tests) {
      signs.push_back({file.path, "is deleted"});
    }
    if (const auto skips = gain(file, is_skip); skips > 0)
      signs.push_back({file.path, "gains " + count_of(skips, "skip")});
  }
  return signs;
}

}  // namespace drudge
