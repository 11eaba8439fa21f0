#include "http/cursors.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "http/parameters.hpp"
#include "ledger/events.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "session/run_directory.hpp"
#include "util/json_codec.hpp"
#include "util/patterns.hpp"

namespace drudge::http {
namespace {

constexpr int events_in_a_batch = 16;
constexpr std::size_t bytes_in_a_batch = 64 * KiB;
constexpr std::size_t longest_line = 512 * KiB;

// The numbers in the Last-Event-ID header; none when there is no such header.
std::vector<std::int64_t> last_id(const Request& request, const Pattern& form) {
  const std::string id = request.header("last-event-id");
  if (id.empty()) return {};
  if (!form.found_in(id))
    throw Invalid{fmt::format("Last-Event-ID is {}, which is no id of this stream", clip(id, 80))};
  std::vector<std::int64_t> numbers;
  for (const std::string& part : split(id, ':')) numbers.push_back(std::stoll(part));
  return numbers;
}

struct FollowEvents {
  std::optional<std::int64_t> after;
  std::optional<TaskId> task;
};
BOOST_DESCRIBE_STRUCT(FollowEvents, (), (after, task))

class EventCursor : public Cursor {
 public:
  EventCursor(const Ledger& ledger, const FollowEvents& given, const Request& request)
      : ledger_{ledger}, task_{given.task}, seq_{last_event(ledger)} {
    // A removed Task still has its events.
    if (task_ && last_event_of(ledger, *task_) == 0) task_ = get_task(ledger, *task_).id;
    // A client may be ahead of a ledger that was restored from a backup.
    const auto seen = last_id(request, Pattern{R"(^\d{1,18}$)"});
    seq_ = std::clamp<std::int64_t>(seen.empty() ? given.after.value_or(seq_) : seen.front(), 0, seq_);
  }

  std::string position() const override { return std::to_string(seq_); }
  void ledger_has_changed() override { may_be_behind_ = true; }

  std::string advance() override {
    if (!may_be_behind_) return {};
    std::string frames;
    for (const Event& event : events_after(ledger_, seq_, events_in_a_batch, task_)) {
      json::Value item = json::from(event);
      item.get_object()["created_iso"] = iso(event.created);
      seq_ = event.seq;
      frames += frame(json::write(item), position());
      if (frames.size() >= bytes_in_a_batch) break;
    }
    may_be_behind_ = !frames.empty();
    return frames;
  }

 private:
  const Ledger& ledger_;
  std::optional<TaskId> task_;
  std::int64_t seq_;
  bool may_be_behind_ = true;
};

struct Lines {
  std::string bytes;
  // In their place, the size of a first line that is too long.
  std::int64_t skipped = 0;
};

// Whole lines from the offset on: about one batch, and at least one if there is any.
Lines some_lines(const fs::path& file, std::int64_t offset) {
  if (!fs::exists(file)) return {};
  const Fd fd = open_file(file, O_RDONLY);
  lseek(fd.get(), offset, SEEK_SET);
  std::string bytes;
  std::size_t size = 0;
  for (auto piece = fd.read_some(); piece && !piece->empty(); piece = fd.read_some()) {
    const std::size_t end = piece->find('\n');
    size += end == std::string::npos ? piece->size() : end + 1;
    if (size <= longest_line) bytes += *piece;
    if (end == std::string::npos) continue;
    if (size > longest_line) return {.skipped = static_cast<std::int64_t>(size)};
    bytes.resize(bytes.rfind('\n') + 1);
    return {std::move(bytes)};
  }
  return {};
}

struct FollowRunlog {
  TaskId id;
  std::optional<int> session;
  std::optional<std::uint32_t> tail;
};
BOOST_DESCRIBE_STRUCT(FollowRunlog, (), (id, session, tail))

// Its position is "N" before Session N's start, and "N:OFFSET" within that Session's events.
class RunlogCursor : public Cursor {
 public:
  RunlogCursor(const Ledger& ledger, const FollowRunlog& given, const Request& request)
      : ledger_{ledger}, task_{get_task(ledger, given.id).id} {
    const Sessions sessions = sessions_of(ledger, task_);
    if (const auto seen = last_id(request, Pattern{R"(^[1-9]\d{0,8}(:\d{1,18})?$)"}); !seen.empty()) {
      number_ = static_cast<int>(seen.front());
      has_started_ = seen.size() > 1;
      if (has_started_) offset_ = seen.back();
      return;
    }
    number_ = given.session.value_or(given.tail && !sessions.empty() ? sessions.back().number : 1);
    if (number_ < 1 || number_ > std::ssize(sessions) + 1)
      throw NotFound{fmt::format("{} has no session {}", task_, number_)};
    look_up();
    if (given.tail) skip_to_last(*given.tail);
  }

  std::string position() const override {
    return has_started_ ? fmt::format("{}:{}", number_, offset_) : std::to_string(number_);
  }
  void ledger_has_changed() override { is_stale_ = true; }
  fs::path directory() const override { return session_ ? session_->run_dir : fs::path{}; }

  // The Session is read before its file, so the file of one that has ended is whole.
  std::string advance() override {
    if (is_stale_) look_up();
    if (!session_) return {};
    if (!std::exchange(has_started_, true))
      return own_frame(
          {{"type", "start"}, {"kind", name_of(session_->kind)}, {"harness", session_->harness}});
    if (std::string frames = read_events(); !frames.empty() || session_->outcome == Outcome::working)
      return frames;
    ++number_;
    offset_ = 0;
    has_started_ = false;
    is_stale_ = true;
    return own_frame(
        {{"type", "outcome"}, {"outcome", name_of(session_->outcome)}, {"error", session_->error}});
  }

 private:
  void look_up() {
    Sessions sessions = sessions_of(ledger_, task_);
    const auto found = std::ranges::find(sessions, number_, &Session::number);
    session_ = found != sessions.end() ? std::optional{std::move(*found)} : std::nullopt;
    is_stale_ = false;
  }

  fs::path file() const { return directory().empty() ? fs::path{} : RunDirectory{directory()}.events(); }

  void skip_to_last(std::uint32_t bytes) {
    const auto size = fs::exists(file()) ? static_cast<std::int64_t>(fs::file_size(file())) : 0;
    if (size <= bytes) return;
    offset_ = size - bytes - 1;
    const Lines cut = some_lines(file(), offset_);
    offset_ += cut.skipped + static_cast<std::int64_t>(cut.bytes.find('\n') + 1);
  }

  std::string own_frame(json::Object item) const {
    item["session"] = session_->number;
    item["session_id"] = session_->id.text;
    return frame(json::write(item), position());
  }

  // The supervisor wrote each line as one JSON object, so no client costs a parse. For a line that a full
  // disk has cut short, the client gets only the new position.
  std::string read_events() {
    const auto [bytes, skipped] = some_lines(file(), offset_);
    offset_ += skipped;
    if (skipped > 0) {
      return own_frame({{"type", "notice"},
                        {"text", fmt::format("an event of {} is left out here",
                                             format_size(static_cast<std::size_t>(skipped)))}});
    }
    if (bytes.empty()) return {};
    const std::string start =
        fmt::format(R"({{"session":{},"session_id":{},)", number_, json::encode(session_->id));
    std::string frames;
    for (const std::string& line : lines(bytes)) {
      offset_ += std::ssize(line) + 1;
      frames += line.starts_with("{\"") && line.ends_with('}') ? frame(start + line.substr(1), position())
                                                               : fmt::format("id: {}\n\n", position());
    }
    return frames;
  }

  const Ledger& ledger_;
  TaskId task_;
  int number_ = 1;
  bool has_started_ = false;
  std::int64_t offset_ = 0;
  std::optional<Session> session_;
  bool is_stale_ = true;
};

// As on the command line, `project` must exist, and narrows neither stream.
template <class Given>
Given read_query(const Ledger& ledger, const Request& request) {
  if (request.query.contains("project")) project_named(ledger, request.query.at("project").back());
  std::vector<Parameter> numbers;
  for (const char* key : {"after", "session", "tail"})
    numbers.push_back({.key = key, .type = ParameterType::integer});
  json::Object values = parameters_of(request, numbers);
  for (const char* key : {"follow", "project"}) values.erase(key);
  return json::to<Given>(values, json::UnknownKeys::refuse);
}

bool asks_to_follow(const Request& request) {
  const auto follow = request.query.find("follow");
  if (follow == request.query.end()) return contains(request.header("accept"), "text/event-stream");
  return follow->second.back().empty() || follow->second.back() == "true";
}

}  // namespace

std::unique_ptr<Cursor> cursor_for(const Ledger& ledger, const Request& request) {
  if (request.method != "GET" || !asks_to_follow(request)) return nullptr;
  if (request.path == "/api/events")
    return std::make_unique<EventCursor>(ledger, read_query<FollowEvents>(ledger, request), request);
  if (request.path != "/api/task/runlog") return nullptr;
  if (!request.query.contains("id")) throw Invalid{"task runlog needs id"};
  return std::make_unique<RunlogCursor>(ledger, read_query<FollowRunlog>(ledger, request), request);
}

}  // namespace drudge::http
