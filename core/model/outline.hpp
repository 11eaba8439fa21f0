// The steps, files and tests that a Task's description lists.
#pragma once

#include "util/types.hpp"

namespace drudge {

struct ListedFile {
  std::string path;
  std::string note;
};
BOOST_DESCRIBE_STRUCT(ListedFile, (), (path, note))

struct ListedStep {
  // Without the phrases that name other steps.
  std::string title;
  bool done = false;
  // In lower case, such as "n01" or "n01-register-the-route".
  Strings references;
};

struct Outline {
  std::vector<ListedStep> steps;
  std::vector<ListedFile> files;
  std::vector<ListedFile> tests;
};

// Follows the blocks of code in Markdown, line by line.
class Fences {
 public:
  // Whether the line opens a block, is in one, or closes it.
  bool is_code(std::string_view line);
  bool is_open() const { return !open_.empty(); }

 private:
  std::string open_;
};

Outline read_outline(std::string_view markdown);

}  // namespace drudge
