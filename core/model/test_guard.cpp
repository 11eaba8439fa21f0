#include "model/test_guard.hpp"

#include <algorithm>
#include <set>

#include "util/patterns.hpp"

namespace drudge {
namespace {

struct Line {
  std::string code;
  int hunk = 0;
};

struct FileChange {
  std::string path;
  bool is_new = false;
  bool is_deleted = false;
  bool is_binary = false;
  std::vector<Line> removed;
  std::vector<Line> added;
};

bool is_named_as_test(const std::string& path) {
  static const Pattern name{R"((^|/)test[_ -][^/]*$|(^|/)tests?\.\w+$|[._-](test|spec)s?\.\w+$)"
                            R"(|[a-z0-9](Tests?|Spec)\.\w+$|\.bats$)"};
  return name.found_in(path);
}

bool is_test_file(const std::string& path) {
  static const Pattern folder{R"((^|/)(tests?|specs?|__tests__|e2e)/)"};
  static const Pattern prose{R"((?i)\.(md|rst|adoc)$)"};
  return (folder.found_in(path) || is_named_as_test(path)) && !prose.found_in(path);
}

// Rust keeps its tests beside the code.
bool may_hold_tests(const std::string& path) { return is_test_file(path) || path.ends_with(".rs"); }

bool hides_what_follows(const std::string& line) { return line == "/*" || line == "#if 0"; }

bool is_comment(const std::string& line) {
  static const Pattern comment{R"(^(//|/\*|\*\s|--\s|#([^\[]|$)))"};
  return comment.found_in(line) && !hides_what_follows(line);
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
  return skips.found_in(line) || hides_what_follows(line);
}

// The line is `diff --git a/PATH b/PATH`, with both in quotes when the path is unusual.
std::string path_in(std::string_view header) {
  header.remove_prefix(std::string_view{"diff --git "}.size());
  const std::string_view first = header.substr(0, header.size() / 2);
  return std::string{first.starts_with('"') ? first.substr(3, first.size() - 4) : first.substr(2)};
}

std::vector<FileChange> read_patch(std::string_view patch) {
  std::vector<FileChange> files;
  int hunk = 0;
  for (const std::string& line : lines(patch)) {
    if (line.starts_with("diff --git ")) {
      files.push_back({path_in(line)});
      hunk = 0;
    }
    if (files.empty()) continue;
    FileChange& file = files.back();
    if (line.starts_with("@@")) ++hunk;
    file.is_new = file.is_new || line.starts_with("new file");
    file.is_deleted = file.is_deleted || line.starts_with("deleted file");
    file.is_binary = file.is_binary || line.starts_with("Binary files");
    if (hunk == 0 || !(line.starts_with('-') || line.starts_with('+'))) continue;
    std::string code{trim(line.substr(1))};
    // A new file may begin with a comment.
    if (!code.empty() && !is_comment(code) && !(file.is_new && file.added.empty() && code == "/*"))
      (line.starts_with('-') ? file.removed : file.added).push_back({std::move(code), hunk});
  }
  std::erase_if(files, [](const FileChange& file) { return !may_hold_tests(file.path); });
  return files;
}

// Takes out each line that is removed in one place and added in a file of the same language.
void cancel_moves(std::vector<FileChange>& files) {
  const auto key = [](const FileChange& file, const Line& line) {
    return fs::path{file.path}.extension().string() + " " + line.code;
  };
  std::multiset<std::string> added;
  std::multiset<std::string> moved;
  for (const FileChange& file : files) {
    for (const Line& line : file.added) added.insert(key(file, line));
  }
  for (FileChange& file : files) {
    const bool had_lines = !file.removed.empty();
    std::erase_if(file.removed, [&](const Line& line) {
      auto found = added.extract(key(file, line));
      if (found.empty()) return false;
      moved.insert(std::move(found));
      return true;
    });
    if (had_lines && file.removed.empty()) file.is_deleted = false;
  }
  for (FileChange& file : files)
    std::erase_if(file.added, [&](const Line& line) { return !moved.extract(key(file, line)).empty(); });
}

std::int64_t loss(const FileChange& file, bool (*counts)(const std::string&)) {
  return std::ranges::count_if(file.removed, counts, &Line::code) -
         std::ranges::count_if(file.added, counts, &Line::code);
}

// One that goes with its assertions is lost whatever is added. One whose heading alone goes is renamed.
std::int64_t lost_cases(const FileChange& file) {
  std::int64_t whole = 0;
  int open_hunk = 0;
  for (const Line& line : file.removed) {
    if (is_case(line.code)) {
      open_hunk = line.hunk;
    } else if (line.hunk == open_hunk && is_assertion(line.code)) {
      ++whole;
      open_hunk = 0;
    }
  }
  return std::max(whole, loss(file, is_case));
}

}  // namespace

std::vector<TestSign> find_test_signs(std::string_view patch) {
  std::vector<FileChange> files = read_patch(patch);
  cancel_moves(files);
  std::vector<TestSign> signs;
  for (const FileChange& file : files) {
    const bool is_tests = is_test_file(file.path);
    if (const auto cases = lost_cases(file); cases > 0) {
      signs.push_back({file.path, "loses " + count_of(cases, "test")});
    } else if (const auto assertions = is_tests ? loss(file, is_assertion) : 0; assertions > 0) {
      signs.push_back({file.path, "loses " + count_of(assertions, "assertion")});
    } else if (file.is_deleted && is_tests) {
      signs.push_back({file.path, "is deleted"});
    } else if (file.is_binary && !file.is_new && is_named_as_test(file.path)) {
      signs.push_back({file.path, "is changed in a way that no diff shows"});
    }
    if (const auto skips = -loss(file, is_skip); skips > 0)
      signs.push_back({file.path, "gains " + count_of(skips, "skip")});
  }
  return signs;
}

}  // namespace drudge
