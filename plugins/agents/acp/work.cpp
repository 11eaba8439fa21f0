#include "agents/acp/work.hpp"

#include <algorithm>
#include <utility>

#include "common/text.hpp"

namespace drudge::acp {
using namespace common;
using namespace sdk;
namespace {

View option_of_kind(View question, std::string_view kind) {
  for (const View option : question["options"].items()) {
    if (option["kind"].text() == kind) return option["optionId"];
  }
  return {};
}

std::string text_of(View content) {
  std::string text;
  for (const View item : content.items()) text.append("\n").append(item["content"]["text"].text());
  return text;
}

}  // namespace

Work::Work(View request) : policy_{request}, total_cost_{request["resume"]["state"]["cost_usd"].number()} {}

void Work::update(Call& call, View change) {
  const std::string_view type = change["sessionUpdate"].text();
  if (type == "agent_message_chunk") add_text(call, change);
  if (type == "tool_call" || type == "tool_call_update") follow_tool(call, change);
  if (type == "usage_update") add_cost(call, change["cost"]);
}

void Work::add_text(Call& call, View chunk) {
  const std::string_view text = chunk["content"]["text"].text();
  if (chunk["messageId"] && chunk["messageId"].text() != message_id_) {
    end_message(call);
    message_id_ = chunk["messageId"].text();
  }
  if (!is_speaking_) {
    if (trim(text).empty()) return;
    message_.clear();
    denial_.clear();
    shown_ = 0;
    is_speaking_ = true;
  }
  message_ += text;
}

void Work::show_paragraphs(Call& call) {
  const std::string_view fresh = std::string_view{message_}.substr(shown_);
  if (const std::size_t end = fresh.rfind("\n\n"); end != std::string_view::npos) {
    emit_text(call, fresh.substr(0, end));
    shown_ += end + 2;
  }
}

void Work::end_message(Call& call) {
  emit_text(call, std::string_view{message_}.substr(shown_));
  shown_ = message_.size();
  is_speaking_ = false;
}

std::string Work::Tool::summary() const {
  std::string words{View{use.command}.text()};
  for (const View word : View{use.command}.items())
    words.append(words.empty() ? "" : " ").append(word.text());
  if (!words.empty()) return words;
  return use.paths.size() == 1 ? *use.paths.begin() : title;
}

Work::Tool& Work::note_tool(Call& call, View change) {
  const auto [entry, is_new] = tools_.try_emplace(std::string{change["toolCallId"].text()});
  if (is_new) end_message(call);
  Tool& tool = entry->second;
  tool.use.add(change);
  if (change["name"]) tool.name = change["name"].text();
  if (change["title"]) tool.title = change["title"].text();
  return tool;
}

void Work::show(Call& call, Tool& tool) {
  if (std::exchange(tool.is_shown, true)) return;
  call.emit(
      {{"type", "tool"}, {"name", tool.name.empty() ? tool.use.kind : tool.name}, {"input", tool.summary()}});
}

void Work::follow_tool(Call& call, View change) {
  Tool& tool = note_tool(call, change);
  const std::string_view status = change["status"].text();
  // Until it starts, its input may still be on its way.
  if (status.empty() || status == "pending") return;
  show(call, tool);
  if (status == "failed") emit_notice(call, "Failed: " + tool.summary() + text_of(change["content"]));
  // Agents do not ask about their own lists and notes, which are of other kinds.
  const bool acts = contains_any(tool.use.kind, {"execute", "edit", "delete", "move", "fetch"});
  if (status == "completed" && acts && !tool.has_asked) {
    if (const std::string why = policy_.objection(tool.use); !why.empty())
      emit_notice(call, "The agent did not ask, though " + why + ": " + tool.summary());
  }
  if (status == "completed" || status == "failed") tools_.erase(std::string{change["toolCallId"].text()});
}

Object Work::answer(Call& call, View question) {
  Tool& tool = note_tool(call, question["toolCall"]);
  tool.has_asked = true;
  show(call, tool);
  std::string why = policy_.objection(tool.use);
  // After an answer for always, the agent would no longer ask.
  View choice = option_of_kind(question, "allow_once");
  if (!choice && policy_.allows_all()) choice = option_of_kind(question, "allow_always");
  if (!choice && why.empty()) why = "the agent offers no way to allow it just once";
  if (!why.empty()) {
    end_message(call);
    denial_ = why + ": " + tool.summary();
    emit_notice(call, "Denied, since " + denial_);
    choice = option_of_kind(question, "reject_once");
  }
  Object outcome{{"outcome", choice ? "selected" : "cancelled"}};
  if (choice) outcome["optionId"] = choice.copy();
  return {{"outcome", outcome}};
}

std::string Work::take_denial() { return std::exchange(denial_, {}); }

void Work::add_cost(Call& call, View cost) {
  const double total = cost["amount"].number();
  // Agents give 0 for a model whose price they do not know, which the price table may have.
  if (total <= 0 || cost["currency"].text() != "USD") return;
  // A lower figure is from an agent that has begun to count again.
  usage_.cost_usd = usage_.cost_usd.value_or(0) + (total < total_cost_ ? total : total - total_cost_);
  total_cost_ = total;
  call.emit({{"type", "state"}, {"value", Object{{"cost_usd", total}}}});
  emit_final(call, {usage_});
}

void Work::add_tokens(Call& call, View usage) {
  if (!usage) return;
  Tokens tokens{usage["inputTokens"].integer(),
                usage["outputTokens"].integer() + usage["thoughtTokens"].integer(),
                usage["cachedReadTokens"].integer(), usage["cachedWriteTokens"].integer()};
  // Some agents count cached tokens as input too.
  const std::int64_t rest =
      usage["totalTokens"].integer() - tokens.output - tokens.cache_read - tokens.cache_write;
  if (usage["totalTokens"] && rest >= 0) tokens.input = std::min(tokens.input, rest);
  usage_.tokens += tokens;
  emit_final(call, {usage_});
}

}  // namespace drudge::acp
