// Codex as an agent: reads the stream of `codex exec`.
#include "agents/codex/command.hpp"
#include "agents/codex/meter.hpp"
#include "agents/codex/needs.hpp"
#include "agents/codex/refusal.hpp"
#include "common/retry_watch.hpp"
#include "common/shell.hpp"
#include "common/text.hpp"

namespace {
using namespace drudge::codex;
using namespace drudge::common;
using namespace drudge::sdk;

// Standard rates, for a context of up to 272,000 tokens. docs/agents.md names their sources.
constexpr std::string_view prices = R"({
  "gpt-6.3-astra": {"input": 8, "output": 40, "cache_read": 0.4, "cache_write": 10},
  "gpt-6.2-astra": {"input": 8, "output": 40, "cache_read": 0.4, "cache_write": 10},
  "gpt-6.2-sol": {"input": 2, "output": 10, "cache_read": 0.1, "cache_write": 2.5},
  "gpt-6.1-sol": {"input": 2, "output": 10, "cache_read": 0.1, "cache_write": 2.5},
  "gpt-6.1-terra": {"input": 1, "output": 5, "cache_read": 0.05, "cache_write": 1.25},
  "gpt-6-astra": {"input": 10, "output": 50, "cache_read": 1, "cache_write": 12.5},
  "gpt-6-sol": {"input": 2, "output": 10, "cache_read": 0.2, "cache_write": 2.5},
  "gpt-6-luna": {"input": 0.1, "output": 0.5, "cache_read": 0.01, "cache_write": 0.125},
  "gpt-5.6-sol": {"input": 4, "output": 20, "cache_read": 0.4, "cache_write": 5},
  "gpt-5.6-terra": {"input": 2, "output": 12, "cache_read": 0.2, "cache_write": 2.5},
  "gpt-5.6-luna": {"input": 0.2, "output": 1.2, "cache_read": 0.02, "cache_write": 0.25},
  "gpt-5.5": {"input": 5, "output": 30, "cache_read": 0.5},
  "gpt-5.5-pro": {"input": 30, "output": 180}
})";

// codex shows a command with the shell that runs it: /bin/bash -lc 'make test'.
std::string script_of(std::string_view command) {
  const auto parts = simple_commands(command);
  const bool is_wrapped = parts.size() == 1 && parts[0].words.size() == 3 &&
                          (parts[0].words[1] == "-lc" || parts[0].words[1] == "-c");
  return is_wrapped ? parts[0].words[2] : std::string{command};
}

class Codex {
 public:
  static constexpr const char* options = DRUDGE_CLI_OPTIONS("codex");

  static Object describe(Call&, View request) {
    return needs(request).added_to(
        {{"program", request["options"]["program"].text()},
         {"install", "npm install --global @openai/codex"},
         {"resume", "anywhere"},
         {"read_only", true},
         // A sandbox cannot reach the desktop's keyring.
         {"login", list({"login", "-c", R"(cli_auth_credentials_store="file")"})},
         // Its npm package starts this program through Node, which an image may lack.
         {"bundles", list({"../../codex-linux-*/vendor/*/bin/codex",
                           "../node_modules/@openai/codex-linux-*/vendor/*/bin/codex"})},
         {"prices", parse(prices)},
         {"attribution",
          list({R"(^\s*Co-Authored-By:.*<noreply@openai\.com>)", R"(^\W*Generated with \[?Codex\b)"})}});
  }

  static Object attach(Call&, View request) {
    CommandLine line{request};
    line.add({"resume", "--cd", request["workspace"].text(), request["resume"]["id"].text()});
    const fs::path kept =
        find_kept(request, ".codex", std::string{request["resume"]["id"].text()} + ".jsonl");
    if (kept.empty()) return line.reply();
    // codex opens only a conversation in its own folder.
    return line.reply_after(
        R"(to="${CODEX_HOME:-$HOME/.codex}/sessions"; mkdir -p "$to" && cp -u "$0" "$to")", kept.native());
  }

  Object start(Call& call, View request) {
    Object reply = command(request);
    if (!request["scratch"].text().empty()) {
      remove_rules(request);
      if (access_of(request) == Access::edit) rules_.emplace(request);
    }
    resumed_ = request["resume"]["id"].text();
    retries_.configure(request);
    meter_.start(call, request);
    send_prompt(call, request);
    return reply;
  }

  void read(Call& call, Channel channel, std::string_view line) {
    if (channel == Channel::err) return read_stderr(call, line);
    const Value parsed = parse(line);
    const View event{parsed};
    const std::string_view type = event["type"].text();
    if (type == "thread.started") read_thread(call, event["thread_id"].text());
    if (type == "item.started") read_start(call, event["item"]);
    if (type == "item.completed") read_end(call, event["item"]);
    if (type == "error") read_error(call, event["message"].text());
    if (type == "turn.failed") {
      result_.text = event["error"]["message"].text();
      retries_.clear();
      if (auto refusal = refusal_in(result_.text)) retries_.refused(std::move(*refusal));
    }
    if (type == "turn.completed") {
      result_.ok = true;
      result_.text = answer_;
      total_ = event["usage"].copy();
      retries_.clear();
    }
  }

  void poll(Call& call) {
    meter_.poll(call);
    // Only a rate limit makes codex wait for long. After other errors, silence is the model at work.
    if (retries_.pending() && retries_.pending()->kind == "rate_limit") retries_.check(call);
  }

  void finish(Call& call, int) {
    rules_.reset();
    meter_.finish(call, total_);
    if (retries_.pending()) emit(call, *retries_.pending());
    if (!has_thread_) {
      result_.text = complaints_.text();
      result_.unknown_conversation = contains(result_.text, "no rollout found");
    }
    result_.ok = result_.ok && !result_.unknown_conversation;
    result_.turns = meter_.replies() > 0 ? meter_.replies() : tool_calls_ + (total_.is_null() ? 0 : 1);
    emit(call, result_);
  }

 private:
  void read_stderr(Call& call, std::string_view line) {
    complaints_.add(line);
    // A command that a rule forbids has no event.
    if (const auto error = after(line, "tools::router: error="); !error.empty()) emit_notice(call, error);
  }

  void read_thread(Call& call, std::string_view id) {
    has_thread_ = true;
    // Given an id that is no UUID, codex starts afresh without a word.
    result_.unknown_conversation = !resumed_.empty() && id != resumed_;
    meter_.set_thread(id);
    emit_session(call, id);
  }

  void read_start(Call& call, View item) {
    retries_.clear();
    const std::string_view type = item["type"].text();
    if (type == "command_execution") report_tool(call, "shell", Value(script_of(item["command"].text())));
    if (type == "mcp_tool_call") report_tool(call, item["tool"].text(), item["arguments"].copy());
  }

  void read_end(Call& call, View item) {
    retries_.clear();
    const std::string_view type = item["type"].text();
    if (type == "agent_message") {
      answer_ = item["text"].text();
      emit_text(call, answer_);
    }
    if (type == "web_search") report_tool(call, type, item["query"].copy());
    for (const View change : item["changes"].items()) report_tool(call, "edit", change["path"].copy());
    if (type == "error") emit_notice(call, item["message"].text());
    if (const auto code = item["exit_code"].integer(); code != 0) {
      emit_notice(call,
                  "Exit code " + std::to_string(code) + "\n" + std::string{item["aggregated_output"].text()});
    }
  }

  void report_tool(Call& call, std::string_view name, const Value& input) {
    ++tool_calls_;
    emit_tool(call, name, input);
  }

  // This may be no more than word of a retry.
  void read_error(Call& call, std::string_view message) {
    emit_notice(call, message);
    if (auto refusal = refusal_in(message)) retries_.refused(std::move(*refusal));
  }

  std::optional<RulesFile> rules_;
  Meter meter_;
  RetryWatch retries_;
  Complaints complaints_;
  std::string resumed_;
  bool has_thread_ = false;
  std::int64_t tool_calls_ = 0;
  std::string answer_;
  Value total_;
  Result result_;
};

}  // namespace

const drudge_plugin drudge_plugin_entry = harness<Codex>("codex", DRUDGE_VERSION);
