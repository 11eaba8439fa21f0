// Counts what one run of codex uses. Its stream has only the conversation's total, and only after a success,
// so the figures come from its session file, which has each reply's. The total stands in where that file is
// out of sight, as in a sandbox that shares no paths.
#pragma once

#include <filesystem>

#include "common/events.hpp"

namespace drudge::codex {

class Meter {
 public:
  void start(sdk::Call& call, sdk::View request);
  void set_thread(std::string_view id);
  // Reports the usage and the gauges that the session file has gained.
  void poll(sdk::Call& call);
  // `total` is the `usage` of the completed turn, or null.
  void finish(sdk::Call& call, sdk::View total);

  // The replies that the session file has shown.
  std::int64_t replies() const { return replies_; }

 private:
  void find_file();
  void read_record(sdk::Call& call, sdk::View record);

  std::filesystem::path sessions_;
  std::string model_;
  std::string thread_;
  bool is_resumed_ = false;
  // The conversation's total before this run.
  common::Tokens earlier_;
  std::filesystem::path file_;
  std::streamoff offset_ = 0;
  std::int64_t replies_ = 0;
};

}  // namespace drudge::codex
