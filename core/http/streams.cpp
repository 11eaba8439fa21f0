#include "http/streams.hpp"

#include <fcntl.h>

#include "session/run_directory.hpp"

namespace drudge::http {

class Streams::Stream : public Feed {
 public:
  Stream(Streams& all, std::unique_ptr<Cursor> cursor, std::function<bool()> is_allowed)
      : all_{all},
        cursor_{std::move(cursor)},
        is_allowed_{std::move(is_allowed)},
        ledger_watch_{all.share(all.files_->watch_release(all.ledger_.writers_lock()))} {
    // It may have changed since the cursor was made, and before the watch began.
    cursor_->ledger_has_changed();
    all_.streams_.insert(this);
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() override { all_.streams_.erase(this); }

  Cursor& cursor() { return *cursor_; }

  std::string more() override {
    if (!std::exchange(has_greeted_, true)) return frame("{}", cursor_->position(), "ready");
    std::string frames = cursor_->advance();
    // Lines may have come between that look and the start of a new watch.
    while (watch_directory() && frames.empty()) frames = cursor_->advance();
    if (!frames.empty() && !is_allowed_()) throw Denial{401, "the token has been revoked"};
    return frames;
  }

 private:
  bool watch_directory() {
    const fs::path wanted = cursor_->directory();
    if (std::exchange(directory_, wanted) == wanted) return false;
    directory_watch_ = fs::is_directory(wanted) ? all_.share(all_.files_->watch_writes(wanted)) : nullptr;
    return true;
  }

  Streams& all_;
  std::unique_ptr<Cursor> cursor_;
  std::function<bool()> is_allowed_;
  Watch ledger_watch_;
  fs::path directory_;
  Watch directory_watch_;
  bool has_greeted_ = false;
};

namespace {

[[noreturn]] void refuse_to_watch() {
  throw OutsideFailure{"cannot watch files for a stream",
                       Hint{"raise fs.inotify.max_user_instances and max_user_watches with sysctl"}};
}

}  // namespace

std::unique_ptr<Feed> Streams::open(std::unique_ptr<Cursor> cursor, std::function<bool()> is_allowed) {
  if (!watched_) {
    open_file(ledger_.writers_lock(), O_RDONLY | O_CREAT);
    if (!files_.emplace().fd()) refuse_to_watch();
    watched_.emplace(loop_, files_->fd()).when_readable([this] { take_news(); });
  }
  return std::make_unique<Stream>(*this, std::move(cursor), std::move(is_allowed));
}

// The system gives one number for one file, however often it is watched.
Streams::Watch Streams::share(int number) {
  if (number < 0) refuse_to_watch();
  if (Watch known = watches_[number].lock()) return known;
  Watch watch{&watches_.find(number)->first, [this, number](const int*) {
                files_->forget(number);
                watches_.erase(number);
              }};
  watches_[number] = watch;
  return watch;
}

void Streams::take_news() {
  const Strings names = files_->take_names();
  watched_->when_readable([this] { take_news(); });
  // News of the writers' lock has no name, and neither has news that was lost.
  const bool is_of_ledger = contains(names, "");
  if (!is_of_ledger && !contains(names, RunDirectory{""}.events().native())) return;
  for (Stream* stream : std::set{streams_}) {
    if (!streams_.contains(stream)) continue;
    if (is_of_ledger) stream->cursor().ledger_has_changed();
    // A copy, which outlives the stream.
    std::function{stream->on_news}();
  }
}

}  // namespace drudge::http
