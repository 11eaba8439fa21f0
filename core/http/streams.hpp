// Tells each open stream when there may be more for it. With none open, it watches nothing.
#pragma once

#include <set>

#include "http/cursors.hpp"
#include "http/loop.hpp"
#include "http/service.hpp"

namespace drudge::http {

// It must outlive its feeds.
class Streams {
 public:
  Streams(Loop& loop, const Ledger& ledger) : loop_{loop}, ledger_{ledger} {}

  // The stream ends in place of sending anything once `is_allowed` no longer holds.
  std::unique_ptr<Feed> open(std::unique_ptr<Cursor> cursor, std::function<bool()> is_allowed);

 private:
  class Stream;
  // Ends with the last stream that holds it.
  using Watch = std::shared_ptr<const int>;

  Watch share(int number);
  void take_news();

  Loop& loop_;
  const Ledger& ledger_;
  std::optional<FileWatch> files_;
  std::optional<Watched> watched_;
  std::map<int, std::weak_ptr<const int>> watches_;
  std::set<Stream*> streams_;
};

}  // namespace drudge::http
