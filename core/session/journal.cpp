#include "session/journal.hpp"

#include "util/secrets.hpp"

namespace drudge {
namespace {

// The whole of a longer text stays in the raw stream.
constexpr std::size_t longest_text = 64 * KiB;

void clean(std::string& text) { text = mask_secrets(clip(text, longest_text)); }

}  // namespace

void Journal::add(AgentEvent event) {
  std::visit(
      [](auto& alternative) {
        if constexpr (requires { alternative.text; }) clean(alternative.text);
        if constexpr (requires { alternative.input; }) clean(alternative.input);
        if constexpr (requires { alternative.message; }) clean(alternative.message);
        if constexpr (requires { alternative.command; }) clean(alternative.command);
      },
      event);
  digest_.add(event);
  unwritten_ += encode_event(event) + "\n";
  if (std::holds_alternative<event::Step>(event)) flush();
}

void Journal::flush() { file_.write_all(std::exchange(unwritten_, {})); }

}  // namespace drudge
