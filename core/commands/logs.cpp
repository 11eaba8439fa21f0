// logs
#include "commands/logs.hpp"

#include <fcntl.h>

#include <deque>

#include "commands/define.hpp"
#include "commands/groups.hpp"

namespace drudge {
namespace {

struct Logs {
  int lines = 200;
  LogLevel level = LogLevel::debug;
  std::optional<std::string> task;
  bool follow = false;
};
BOOST_DESCRIBE_STRUCT(Logs, (), (lines, level, task, follow))

// Nothing for a line that is not wanted, or that a full disk has cut short.
std::optional<LogLine> read_line(std::string_view text, const Logs& given) try {
  auto line = json::decode<LogLine>(text);
  const bool is_wanted = line.level >= given.level &&
                         (!given.task || lower(*given.task) == lower(line.task_id.value_or(TaskId{}).text));
  return is_wanted ? std::optional{std::move(line)} : std::nullopt;
} catch (const Invalid&) {
  return std::nullopt;
}

// It keeps its file open, so that it can finish one that has been rotated away.
class Tail {
 public:
  explicit Tail(fs::path file) : file_{std::move(file)} {}

  void read(const std::function<void(std::string_view)>& visit) {
    if (fd_) drain(visit);
    if (!fs::exists(file_) || (fd_ && fs::equivalent(file_, fmt::format("/dev/fd/{}", fd_.get())))) return;
    if (fd_) drain(visit);
    fd_ = open_file(file_, O_RDONLY);
    drain(visit);
  }

 private:
  void drain(const std::function<void(std::string_view)>& visit) {
    pending_ += read_all(fd_, file_.native(), SIZE_MAX);
    const std::size_t whole = pending_.rfind('\n') + 1;
    for (const std::string& line : lines(std::string_view{pending_}.substr(0, whole))) visit(line);
    pending_.erase(0, whole);
  }

  fs::path file_;
  Fd fd_;
  std::string pending_;
};

// For a caller who takes one answer.
struct LogLines {
  std::vector<LogLine> items;
};
BOOST_DESCRIBE_STRUCT(LogLines, (), (items))

void render_lines(Page& page, const LogLines& result) {
  for (const LogLine& line : result.items) page.line(describe_log_line(line));
}

Reply show_logs(Context& context, const Logs& given) {
  if (given.lines < 0) throw Invalid{"--lines cannot be negative", Hint{"0 shows all"}};
  const std::vector<fs::path> files = log_files(context.site());
  const FileWatch watch;
  if (given.follow) make_private_directory(files.front().parent_path());
  watch.watch_writes(files.front().parent_path());

  Tail tail{files.front()};
  std::deque<LogLine> last;
  for (const fs::path& file : files) {
    if (given.lines != 0 && std::ssize(last) >= given.lines) break;
    std::vector<LogLine> found;
    const auto keep = [&](std::string_view text) {
      if (auto line = read_line(text, given)) found.push_back(std::move(*line));
    };
    file == files.front() ? tail.read(keep) : Tail{file}.read(keep);
    last.insert(last.begin(), found.begin(), found.end());
  }
  if (given.lines != 0 && std::ssize(last) > given.lines) last.erase(last.begin(), last.end() - given.lines);
  if (context.caller().remote && !given.follow)
    return reply_with(LogLines{{last.begin(), last.end()}}, render_lines);
  const auto print = [&](const LogLine& line) {
    context.caller().stream(json::from(line).get_object(), describe_log_line(line));
  };
  for (const LogLine& line : last) print(line);
  if (!fs::exists(files.front()))
    context.caller().progress(
        {"There is no log yet. The scheduler writes it: drudge work, or drudge daemon start"});
  while (given.follow) {
    watch.wait(Deadline{5s});
    tail.read([&](std::string_view text) {
      if (const auto line = read_line(text, given)) print(*line);
    });
  }
  return reply_with(Content{}, [](Page&, const Content&) {});
}

}  // namespace

Row describe_log_line(const LogLine& line) {
  constexpr std::array tones{Tone::faint, Tone::plain, Tone::attention, Tone::bad};
  const auto time = line.time.size() > 19 ? parse_moment(line.time.substr(0, 19) + "Z", now()) : std::nullopt;
  return {{time ? local_time(*time) + line.time.substr(16, 3) : line.time, Tone::faint},
          {line.task_id.value_or(TaskId{}).text, Tone::strong},
          {line.message,
           line.event == "task.done" ? Tone::good : tones.at(static_cast<std::size_t>(line.level))}};
}

void add_logs(Commands& commands) {
  commands.push_back(despite_bad_settings(define(
      {"logs",
       "Print the scheduler's log",
       Effects::reads,
       {{"lines", "How many of the last lines; 200 by default, 0 for all", Form::option, {"-n", "--limit"}},
        {"level", "The lowest level to show: debug, info, warn or error"},
        {"task", "Only this task's lines"},
        {.key = "follow", .help = "Keep printing new ones", .aliases = {"-f"}, .endless = true}}},
      show_logs)));
}

}  // namespace drudge
