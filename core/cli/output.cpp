#include "cli/output.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <list>

namespace drudge {
namespace {

constexpr int interrupted = 130;

// A signal handler can only write what is ready.
struct Farewell {
  int descriptor;
  std::string text;
};
std::atomic<const Farewell*> farewell;

void say_farewell(int) {
  const Farewell* words = farewell;
  [[maybe_unused]] const auto written = write(words->descriptor, words->text.data(), words->text.size());
  _exit(interrupted);
}

Terminal terminal_of(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return {};
  return {.colour = !variable("NO_COLOR") && variable("TERM") != "dumb", .width = size.ws_col};
}

std::string rendered(int descriptor, const std::function<void(Page&)>& render) {
  Page page{terminal_of(descriptor)};
  render(page);
  return page.text();
}

bool write_to(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

// Content from an agent must not drive the terminal. A diff gets its usual colours.
void render_content(Page& page, const std::string& content) {
  if (!content.starts_with("diff --git")) return page.content(content);
  for (const std::string& line : lines(content)) {
    const bool is_header = line.starts_with("diff ") || line.starts_with("+++") || line.starts_with("---");
    page.line(Cell{line, is_header                ? Tone::strong
                         : line.starts_with('+')  ? Tone::good
                         : line.starts_with('-')  ? Tone::bad
                         : line.starts_with("@@") ? Tone::active
                                                  : Tone::plain});
  }
}

// It is drawn over the screen before, so nothing flickers, and it leaves the terminal as it found it. Long
// lines are cut and not wrapped, so that the top stays in view.
std::string as_screen(const std::string& text, const winsize& size) {
  Strings rows = lines(text);
  if (size.ws_row > 2 && rows.size() >= size.ws_row) {
    const std::size_t kept = size.ws_row - 2U;
    const std::string note = fmt::format("and {} more lines", rows.size() - kept);
    rows.resize(kept);
    rows.push_back(note);
  }
  std::string screen = "\x1b[H\x1b[?7l";
  for (const std::string& row : rows) screen += "\x1b[K" + row + "\n";
  return screen + "\x1b[?7h\x1b[J";
}

}  // namespace

bool Output::is_text() const {
  return flags_.format == Format::text ||
         (flags_.format == Format::automatic && !flags_.compact && isatty(STDOUT_FILENO) != 0);
}

std::string Output::as_json(const json::Object& data) const {
  return json::write(data, flags_.compact ? json::Layout::compact : json::Layout::indented) + "\n";
}

void Output::write_result(std::string_view text) {
  if (!write_to(stdout, text)) (errno == EPIPE ? reader_has_gone_ : write_failed_) = true;
}

void Output::print(const std::function<void(Page&)>& render) {
  write_result(rendered(STDOUT_FILENO, render));
}

void Output::progress(const Row& row, bool is_narration) {
  const auto render = [&](Page& page) { page.line(row); };
  if (is_narration && is_text()) return print(render);
  if (is_text() || isatty(STDERR_FILENO) != 0) write_to(stderr, rendered(STDERR_FILENO, render));
}

void Output::stream(const json::Object& item, const Row& row) {
  if (!is_text()) write_result(json::write(item) + "\n");
  if (is_text() && !row.empty()) print([&](Page& page) { page.line(row); });
  if (reader_has_gone_ || write_failed_) _exit(write_failed_ ? 3 : 0);
}

void Output::redraw(const json::Object& data, const std::function<void(Page&)>& render) {
  winsize size{};
  const bool has_screen = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && variable("TERM") != "dumb";
  std::string frame = !is_text()   ? json::write(data) + "\n"
                      : has_screen ? as_screen(rendered(STDOUT_FILENO, render), size)
                                   : rendered(STDOUT_FILENO, render) + "\n";
  if (frame == frame_) return;
  frame_ = std::move(frame);
  write_result(frame_);
  if (reader_has_gone_ || write_failed_) _exit(write_failed_ ? 3 : 0);
}

void Output::on_interrupt(const std::string& hint) const {
  // Earlier ones stay, since the handler may be reading one.
  static std::list<Farewell> all;
  json::Object data{{"ok", false}, {"error", "interrupted"}, {"kind", "Interrupted"}};
  if (!hint.empty()) data["hint"] = hint;
  farewell = &all.emplace_back(
      is_text() ? Farewell{STDERR_FILENO, fmt::format("\nInterrupted{}{}\n", hint.empty() ? "." : ": ", hint)}
                : Farewell{STDOUT_FILENO, json::write(data) + "\n"});
  std::signal(SIGINT, say_farewell);
}

int Output::finish(const Reply& reply) {
  if (reply.content) {
    isatty(STDOUT_FILENO) != 0 ? print([&](Page& page) { render_content(page, to_utf8(*reply.content)); })
                               : write_result(*reply.content);
  } else if (!is_text()) {
    write_result(as_json(reply.data));
  } else if (reply.data.at("ok") == false) {
    write_to(stderr, rendered(STDERR_FILENO, reply.render));
  } else {
    print(reply.render);
  }
  if (!write_failed_) return reply.exit_code;
  write_to(stderr, "error: cannot write the result to stdout\n");
  return 3;
}

}  // namespace drudge
