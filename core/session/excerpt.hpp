// Picks, from output of any size, the few lines that explain a failure.
#pragma once

#include <deque>

#include "util/text.hpp"

namespace drudge {

// Keeps the first lines that look like errors, with their neighbours, and the last lines. Its memory is
// bounded.
class Excerpt {
 public:
  void add(std::string_view bytes);
  // About 12 KB at most, with secrets masked and the gaps marked.
  std::string text() const;

 private:
  struct Line {
    std::int64_t number = 0;
    std::string text;
  };
  void end_line();

  std::string partial_;
  std::int64_t count_ = 0;
  std::deque<Line> last_;
  std::size_t last_bytes_ = 0;
  std::vector<Line> telling_;
  std::size_t telling_bytes_ = 0;
  std::int64_t telling_until_ = 0;
};

}  // namespace drudge
