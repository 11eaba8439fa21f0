// Claude Code as an agent: reads the stream of `claude --print`.
#include <algorithm>
#include <boost/json/monotonic_resource.hpp>
#include <ctime>
#include <map>

#include "agents/claude/command.hpp"
#include "agents/claude/needs.hpp"
#include "common/events.hpp"
#include "common/text.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::sdk;

// What claude 2.1.358 itself charges. They price a run while it lasts, and one that is cut short.
constexpr std::string_view prices = R"({
  "claude-fable-5-2": {"input": 8, "output": 40, "cache_read": 0.2, "cache_write": 10},
  "claude-opus-5-6": {"input": 4, "output": 20, "cache_read": 0.2, "cache_write": 5},
  "claude-opus-5-5": {"input": 4, "output": 20, "cache_read": 0.2, "cache_write": 5},
  "claude-opus-5": {"input": 5, "output": 25, "cache_read": 0.5, "cache_write": 6.25},
  "claude-opus-4-8": {"input": 5, "output": 25, "cache_read": 0.5, "cache_write": 6.25},
  "claude-sonnet-5-6": {"input": 2, "output": 10, "cache_read": 0.1, "cache_write": 2.5},
  "claude-sonnet-5": {"input": 2, "output": 10, "cache_read": 0.2, "cache_write": 2.5},
  "claude-sonnet-4-6": {"input": 3, "output": 15, "cache_read": 0.3, "cache_write": 3.75},
  "claude-haiku-5-5": {"input": 0.1, "output": 0.5, "cache_read": 0.01, "cache_write": 0.125},
  "claude-haiku-4-5": {"input": 1, "output": 5, "cache_read": 0.1, "cache_write": 1.25}
})";

// claude renews an expired login within two retries. It would try a bad key for three minutes.
constexpr int retries_for_login = 2;

std::string_view kind_of_error(std::string_view error) {
  if (error == "authentication_failed") return "auth";
  if (error == "billing_error") return "billing";
  if (error == "rate_limit") return "rate_limit";
  return error == "server_error" || error == "overloaded" ? "outage" : "";
}

// Content is one text or a list of blocks.
std::string text_of(View content) {
  std::string text{content.text()};
  for (const View block : content.items()) text += block["text"].text();
  return text;
}

class Claude {
 public:
  static constexpr const char* options = DRUDGE_CLI_OPTIONS("claude");

  static Object describe(Call&, View request) {
    return drudge::claude::needs(request).added_to(
        {{"program", request["options"]["program"].text()},
         {"install", "npm install --global @anthropic-ai/claude-code"},
         {"resume", "anywhere"},
         {"read_only", true},
         {"reports_cost", true},
         {"login", list({"auth", "login"})},
         {"prices", parse(prices)},
         {"attribution", list({R"(^\s*Co-Authored-By:.*<noreply@anthropic\.com>)",
                               R"(^\W*Generated with \[?Claude Code)", R"(^\s*Claude-Session:)"})}});
  }

  static Object attach(Call&, View request) {
    CommandLine line{request};
    const std::string id{request["resume"]["id"].text()};
    // claude also takes the file of a conversation that it does not have among its own.
    const fs::path kept = find_kept(request, ".claude", id + ".jsonl");
    line.add({"--resume", kept.empty() ? id : kept.native()});
    return line.reply();
  }

  Object start(Call& call, View request) {
    retry_seconds_ = request["options"]["retry_seconds"].integer();
    send_prompt(call, request);
    return drudge::claude::command(request);
  }

  void read(Call& call, Channel channel, std::string_view line) {
    if (channel == Channel::err) return complaints_.add(line);
    // Most of a stream is the results of tools, and only those that failed are told.
    if (line.starts_with(R"({"type":"user",)") && !contains(line, R"(is_error":true)")) return;
    boost::json::monotonic_resource memory{scratch_.data(), scratch_.size()};
    const Value parsed = parse(line, &memory);
    const View event{parsed};
    const std::string_view type = event["type"].text();
    if (type == "system") read_system(call, event);
    if (type == "stream_event") read_partial(call, event);
    if (type == "assistant") read_reply(call, event);
    if (type == "user") read_tool_results(call, event);
    if (type == "rate_limit_event") read_limits(call, event["rate_limit_info"]);
    if (type == "result") read_result(call, event);
  }

  void finish(Call& call, int) const {
    if (has_result_) return;
    if (refusal_) emit(call, *refusal_);
    emit(call, Result{.text = std::string{replies_.empty() ? complaints_.text() : ""},
                      .turns = std::ssize(replies_)});
  }

 private:
  void read_system(Call& call, View event) {
    const std::string_view subtype = event["subtype"].text();
    if (subtype == "init") emit_session(call, event["session_id"].text());
    if (subtype == "api_retry") read_retry(call, event);
  }

  void read_retry(Call& call, View event) {
    const std::int64_t status = event["error_status"].integer();
    const std::string message = status == 0 ? "the API cannot be reached"
                                            : "the API answered " + std::to_string(status) + ", " +
                                                  std::string{event["error"].text()};
    emit_notice(call, message + "; claude will retry");
    const std::string_view kind = status == 0 ? "outage" : kind_of_status(status);
    if (kind.empty() || (refusal_ && refusal_->stop)) return;
    refusal_ = Refusal{std::string{kind}, message};
    const std::int64_t wait = event["retry_delay_ms"].integer() / 1000;
    const bool waits_long = retry_seconds_ > 0 && wait > retry_seconds_;
    if (waits_long) refusal_->reset_at = std::time(nullptr) + wait;
    refusal_->stop = waits_long || (kind == "auth" && event["attempt"].integer() > retries_for_login);
    if (refusal_->stop) emit(call, *refusal_);
  }

  void read_partial(Call& call, View event) {
    const View partial = event["event"];
    if (const View message = partial["message"]) count(call, message["id"], message);
    if (partial["type"].text() == "message_delta") count(call, event["api_message_id"], partial);
  }

  // A reply's usage is repeated with each of its blocks, and grows as it streams.
  void count(Call& call, View id, View message) {
    if (!id) return;
    Usage& counted = replies_[std::string{id.text()}];
    if (message["model"]) counted.model = message["model"].text();
    const View usage = message["usage"];
    const Tokens more =
        Tokens{usage["input_tokens"].integer(), usage["output_tokens"].integer(),
               usage["cache_read_input_tokens"].integer(), usage["cache_creation_input_tokens"].integer()}
            .since(counted.tokens);
    counted.tokens += more;
    emit(call, Usage{more, counted.model});
  }

  void read_reply(Call& call, View event) {
    const View message = event["message"];
    const bool is_subagent = event["parent_tool_use_id"].is_text();
    if (!is_subagent) refusal_.reset();
    if (event["error"]) {
      const std::string text = text_of(message["content"]);
      const std::string_view kind = kind_of_error(event["error"].text());
      if (is_subagent || kind.empty()) return emit_notice(call, text);
      refusal_ = kind == "rate_limit" && used_up_until_ ? Refusal{"usage_limit", text, *used_up_until_}
                                                        : Refusal{std::string{kind}, text};
      return;
    }
    count(call, message["id"], message);
    for (const View block : message["content"].items()) {
      if (block["type"].text() == "text" && !is_subagent) emit_text(call, block["text"].text());
      if (block["type"].text() == "tool_use") emit_tool(call, block["name"].text(), block["input"]);
    }
  }

  static void read_tool_results(Call& call, View event) {
    for (const View block : event["message"]["content"].items()) {
      if (block["is_error"].flag()) emit_notice(call, text_of(block["content"]));
    }
  }

  void read_limits(Call& call, View limits) {
    const bool is_used_up = limits["status"].text() == "rejected";
    used_up_until_ = is_used_up ? std::optional{limits["resetsAt"].integer()} : std::nullopt;
    for (const auto& member : limits["unifiedWindows"].members()) {
      const View window{member.value()};
      emit_gauge(call, member.key(), window["utilization"].number(), window["resetsAt"].integer());
    }
  }

  void read_result(Call& call, View event) {
    has_result_ = true;
    // The result's other totals include the runs that this one resumes.
    for (const auto& member : event["model_usage_since_last_result"].members()) {
      const View usage{member.value()};
      auto model = std::ranges::find(billed_, std::string{member.key()}, &Usage::model);
      if (model == billed_.end()) model = billed_.insert(model, {{}, member.key(), 0});
      model->tokens +=
          Tokens{usage["inputTokens"].integer(), usage["outputTokens"].integer(),
                 usage["cacheReadInputTokens"].integer(), usage["cacheCreationInputTokens"].integer()};
      model->cost_usd = *model->cost_usd + usage["costUSD"].number();
    }
    emit_final(call, billed_);

    // The subtype is "success" after an API error too.
    turns_ += event["num_turns"].integer();
    Result result{
        .ok = !event["is_error"].flag(), .text = std::string{event["result"].text()}, .turns = turns_};
    for (const View error : event["errors"].items()) {
      result.text += (result.text.empty() ? "" : "\n") + std::string{error.text()};
      if (contains(error.text(), "No conversation found")) result.unknown_conversation = true;
    }
    if (!result.ok && refusal_) emit(call, *refusal_);
    emit(call, result);
  }

  // Room for the values of a usual line.
  std::vector<unsigned char> scratch_ = std::vector<unsigned char>(std::size_t{64} * 1024);
  std::int64_t retry_seconds_ = 0;
  Complaints complaints_;
  // What has been reported of each reply, by its id.
  std::map<std::string, Usage> replies_;
  // claude's own figures, by model. A run has several results when a background task wakes it.
  std::vector<Usage> billed_;
  std::int64_t turns_ = 0;
  bool has_result_ = false;
  // Set while the latest request stands refused.
  std::optional<Refusal> refusal_;
  std::optional<std::int64_t> used_up_until_;
};

}  // namespace

const drudge_plugin drudge_plugin_entry = harness<Claude>("claude", DRUDGE_VERSION);
