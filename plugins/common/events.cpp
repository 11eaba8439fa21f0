#include "common/events.hpp"

#include "common/text.hpp"

namespace drudge::common {
using namespace sdk;
namespace {

constexpr std::size_t longest_text = 2000;

// The host mends a character that this cuts in two.
std::string_view start_of(std::string_view text) { return text.substr(0, longest_text); }

Object usage_event(const Usage& usage) {
  Object event{{"type", "usage"},
               {"model", usage.model},
               {"input_tokens", usage.tokens.input},
               {"output_tokens", usage.tokens.output},
               {"cache_read_tokens", usage.tokens.cache_read},
               {"cache_write_tokens", usage.tokens.cache_write}};
  if (usage.cost_usd) event["cost_usd"] = *usage.cost_usd;
  return event;
}

}  // namespace

Tokens Tokens::since(const Tokens& earlier) const {
  const auto growth = [&](std::int64_t Tokens::* count) {
    return std::max<std::int64_t>(0, this->*count - earlier.*count);
  };
  return {growth(&Tokens::input), growth(&Tokens::output), growth(&Tokens::cache_read),
          growth(&Tokens::cache_write)};
}

Tokens& Tokens::operator+=(const Tokens& more) {
  input += more.input;
  output += more.output;
  cache_read += more.cache_read;
  cache_write += more.cache_write;
  return *this;
}

std::string_view kind_of_status(std::int64_t status) {
  if (status == 401 || status == 403) return "auth";
  if (status == 402) return "billing";
  if (status == 429) return "rate_limit";
  return status == 408 || status >= 500 ? "outage" : "";
}

void emit_session(Call& call, std::string_view id) { call.emit({{"type", "session"}, {"id", id}}); }

void emit_text(Call& call, std::string_view text) {
  if (!trim(text).empty()) call.emit({{"type", "text"}, {"text", text}});
}

void emit_tool(Call& call, std::string_view name, View input) {
  for (const View shown : {input, input["command"], input["file_path"], input["filePath"]}) {
    if (!shown.is_text()) continue;
    call.emit({{"type", "tool"}, {"name", name}, {"input", shown.text()}});
    return;
  }
  call.emit({{"type", "tool"}, {"name", name}, {"input", start_of(boost::json::serialize(input.copy()))}});
}

void emit_notice(Call& call, std::string_view text) {
  call.emit({{"type", "notice"}, {"text", start_of(trim(text))}});
}

void emit_gauge(Call& call, std::string_view window, double used, std::int64_t reset_at) {
  Object event{{"type", "gauge"}, {"window", window}, {"used", std::clamp(used, 0.0, 1.0)}};
  if (reset_at > 0) event["reset_at"] = reset_at;
  call.emit(event);
}

void emit(Call& call, const Usage& usage) {
  if (usage.tokens != Tokens{} || usage.cost_usd) call.emit(usage_event(usage));
}

void emit_final(Call& call, const std::vector<Usage>& usages) {
  for (const Usage& usage : usages) {
    Object event = usage_event(usage);
    event["replace"] = &usage == &usages.front();
    call.emit(event);
  }
}

void emit(Call& call, const Refusal& refusal) {
  Object event{{"type", "refusal"},
               {"kind", refusal.kind},
               {"message", start_of(refusal.message)},
               {"stop", refusal.stop}};
  if (refusal.reset_at > 0) event["reset_at"] = refusal.reset_at;
  call.emit(event);
}

void emit(Call& call, const Result& result) {
  call.emit({{"type", "result"},
             {"ok", result.ok},
             {"text", result.text},
             {"turns", result.turns},
             {"unknown_conversation", result.unknown_conversation}});
}

void Complaints::add(std::string_view line) {
  bool in_colour_code = false;
  for (const char letter : start_of(line)) {
    in_colour_code = in_colour_code || letter == '\x1b';
    if (!in_colour_code) text_ += letter;
    in_colour_code = in_colour_code && letter != 'm';
  }
  text_ += '\n';
  while (text_.size() > longest_text + 1) text_.erase(0, text_.find('\n') + 1);
}

std::string_view Complaints::text() const { return trim(text_); }

}  // namespace drudge::common
