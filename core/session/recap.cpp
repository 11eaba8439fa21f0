#include "session/recap.hpp"

#include <deque>
#include <ranges>

#include "session/run_directory.hpp"

namespace drudge {
namespace {

constexpr std::size_t most_lines = 30;

Strings lines_of(const Session& session) {
  std::deque<std::string> kept;
  const auto add = [&](std::string line) {
    if (!kept.empty() && kept.back() == line) return;
    kept.push_back(std::move(line));
    if (kept.size() > most_lines) kept.pop_front();
  };
  const auto said = [&](std::string_view text) {
    return fmt::format("{} said: {}", session.harness, clip(trim(text), 1500));
  };
  RunDirectory{session.run_dir}.read_events(0, [&](const AgentEvent& event) {
    if (const auto* text = std::get_if<event::Text>(&event); text != nullptr && !trim(text->text).empty())
      add(said(text->text));
    if (const auto* result = std::get_if<event::Result>(&event);
        result != nullptr && result->ok && !trim(result->text).empty())
      add(said(result->text));
    if (const auto* tool = std::get_if<event::Tool>(&event))
      add(fmt::format("{} used {}: {}", session.harness, tool->name,
                      clip(replace_all(tool->input, "\n", " "), 200)));
  });
  if (kept.empty() && !session.last_message.empty() && !session.refusal) add(said(session.last_message));
  return {kept.begin(), kept.end()};
}

}  // namespace

std::string recap(const Sessions& sessions) {
  constexpr std::size_t most_bytes = 8 * KiB;
  std::string text;
  for (const Session& session : std::views::reverse(sessions)) {
    const Strings lines = session.writes() ? lines_of(session) : Strings{};
    for (const std::string& line : std::views::reverse(lines)) {
      if (text.size() + line.size() > most_bytes) return text;
      text.insert(0, text.empty() ? line : line + "\n");
    }
  }
  return text;
}

}  // namespace drudge
