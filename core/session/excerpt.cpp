#include "session/excerpt.hpp"

#include <utility>

#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_line = 500;
constexpr std::size_t room_for_each_part = 6000;
constexpr std::int64_t lines_before = 3;
constexpr std::int64_t lines_after = 10;

bool looks_like_error(std::string_view line) {
  static const Pattern error{
      R"((?i)(?:\b|[a-z])error\b|\b(?:errors|fail|failed|failure|fatal|panic|panicked|exception|traceback|assert|assertion|not ok|undefined reference)\b|✗|✘)"};
  static const Pattern harmless{
      R"((?i)\b(?:0|no) (?:errors?|fail)|^\W*(?:ok|pass|passed)\b|\b(?:ok|passed)\W*$|✓|-Werror)"};
  return error.found_in(line) && !harmless.found_in(line);
}

}  // namespace

void Excerpt::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    partial_ += bytes.substr(0, std::min(end, 2 * longest_line - partial_.size()));
    if (end == std::string_view::npos) return;
    end_line();
    bytes.remove_prefix(end + 1);
  }
}

void Excerpt::end_line() {
  last_bytes_ += std::min(partial_.size(), longest_line) + 1;
  last_.push_back({++count_, std::exchange(partial_, {})});
  while (last_bytes_ > room_for_each_part) {
    last_bytes_ -= std::min(last_.front().text.size(), longest_line) + 1;
    last_.pop_front();
  }
  if (telling_bytes_ > room_for_each_part) return;
  if (looks_like_error(last_.back().text)) telling_until_ = count_ + lines_after;
  if (count_ > telling_until_) return;
  for (auto line = last_.end() - std::min(lines_before + 1, std::ssize(last_)); line != last_.end(); ++line) {
    if (!telling_.empty() && line->number <= telling_.back().number) continue;
    telling_.push_back(*line);
    telling_bytes_ += std::min(line->text.size(), longest_line) + 1;
  }
}

std::string Excerpt::text() const {
  Excerpt whole = *this;
  if (!whole.partial_.empty()) whole.end_line();
  whole.telling_.insert(whole.telling_.end(), whole.last_.begin(), whole.last_.end());
  Strings shown;
  std::int64_t reached = 0;
  for (const Line& line : whole.telling_) {
    if (line.number <= reached) continue;
    if (line.number > reached + 1)
      shown.push_back(fmt::format("[{} left out]", count_of(line.number - reached - 1, "line")));
    shown.push_back(clip(mask_secrets(printable(to_utf8(line.text))), longest_line));
    reached = line.number;
  }
  return join(shown, "\n");
}

}  // namespace drudge
