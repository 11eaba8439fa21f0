// OpenCode as an agent: reads the stream of `opencode run`.
#include "agents/opencode/command.hpp"
#include "agents/opencode/needs.hpp"
#include "common/refusal_words.hpp"
#include "common/retry_watch.hpp"
#include "common/text.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::sdk;

std::int64_t reset_time(View event) {
  const View data = event["error"]["data"];
  const Value body = parse(data["responseBody"].text());
  if (const View stated = View{body}["error"]["resets_at"]) return stated.integer();
  const Value wait = parse(data["responseHeaders"]["retry-after"].text());
  return wait.is_int64() ? event["timestamp"].integer() / 1000 + wait.get_int64() : 0;
}

class OpenCode {
 public:
  static constexpr const char* options = DRUDGE_CLI_OPTIONS("opencode");

  static Object describe(Call&, View request) {
    return drudge::opencode::needs(request).added_to(
        {{"program", request["options"]["program"].text()},
         {"install", "npm install --global opencode-ai"},
         // Resumed elsewhere, it works in the old directory and then hangs.
         {"resume", "same_directory"},
         {"read_only", true},
         {"reports_cost", true},
         {"login", list({"auth", "login"})},
         // It asks for no trailer, but the models that it calls write their own.
         {"attribution", list({R"(^\s*Co-Authored-By:.*<noreply@(opencode\.ai|anthropic\.com|openai\.com)>)",
                               R"(^\W*Generated with \[?(opencode|Claude Code|Codex)\b)"})}});
  }

  static Object attach(Call&, View request) {
    CommandLine line{request};
    line.add({request["workspace"].text(), "--session", request["resume"]["id"].text()});
    const fs::path kept = request["kept"][".local/share/opencode"].text();
    if (kept.empty()) return line.reply();
    // The conversation moves from the sandboxes' database to the user's own.
    return line.reply_after(
        R"(file=$(mktemp) && OPENCODE_DB="$0" "$1" export "$4" > "$file" && "$1" import "$file" && rm "$file")",
        (kept / "opencode.db").native());
  }

  Object start(Call& call, View request) {
    model_ = request["options"]["model"].text();
    retries_.configure(request);
    send_prompt(call, request);
    return drudge::opencode::command(request);
  }

  void read(Call& call, Channel channel, std::string_view line) {
    if (channel == Channel::err) return read_log(call, line);
    const Value parsed = parse(line);
    const View event{parsed};
    if (const View id = event["sessionID"]; id && id.text() != session_) {
      session_ = id.text();
      emit_session(call, session_);
    }
    const std::string_view type = event["type"].text();
    const View part = event["part"];
    if (type == "step_start" || type == "step_finish") {
      result_.ok = part["reason"].text() == "stop";
      retries_.clear();
      error_.reset();
    }
    if (type == "text") {
      answer_ = part["text"].text();
      emit_text(call, answer_);
    }
    if (type == "tool_use") read_tool(call, part["tool"].text(), part["state"]);
    if (type == "step_finish") read_step(call, part);
    if (type == "error") read_error(event);
  }

  void poll(Call& call) { retries_.check(call); }

  void finish(Call& call, int exit_code) {
    if (error_) {
      result_.ok = false;
      result_.text = error_->message;
      if (!error_->kind.empty()) emit(call, *error_);
    } else if (result_.ok) {
      result_.text = answer_;
    } else if (retries_.pending()) {
      emit(call, *retries_.pending());
    } else if (session_.empty()) {
      result_.text = complaints_.text();
      result_.unknown_conversation = contains(result_.text, "Session not found");
    } else if (exit_code == 0) {
      result_.text = "opencode ended before the model had finished, after a step that ended in " + ending_ +
                     "\n" + std::string{complaints_.text()};
    }
    emit(call, result_);
  }

 private:
  void read_log(Call& call, std::string_view line) {
    complaints_.add(line);
    if (!contains(line, R"(message="stream error")") || contains(line, " small=true ")) return;
    const Value quoted = parse(after(line, " error.error="));
    const std::string message{quoted.is_string() ? View{quoted}.text() : after(line, " error.error=")};
    emit_notice(call, message);
    const std::string_view kind = kind_of_words(message, 0);
    // No retry cures these, and opencode would wait in silence until the limit resets.
    const bool is_lasting = kind == "usage_limit" || kind == "billing";
    retries_.refused({std::string{kind.empty() ? "outage" : kind}, message, 0, is_lasting});
    if (is_lasting) emit(call, *retries_.pending());
  }

  static void read_tool(Call& call, std::string_view name, View state) {
    emit_tool(call, name, state["input"]);
    if (state["error"]) emit_notice(call, state["error"].text());
    if (const auto code = state["metadata"]["exit"].integer(); code != 0) {
      emit_notice(call, "Exit code " + std::to_string(code) + "\n" + std::string{state["output"].text()});
    }
  }

  void read_step(Call& call, View step) {
    ++result_.turns;
    ending_ = step["reason"].text();
    const View tokens = step["tokens"];
    Usage usage{{tokens["input"].integer(), tokens["output"].integer() + tokens["reasoning"].integer(),
                 tokens["cache"]["read"].integer(), tokens["cache"]["write"].integer()},
                model_};
    // opencode also gives 0 for a model whose price it does not know, which the price table may have.
    if (step["cost"].number() > 0) usage.cost_usd = step["cost"].number();
    emit(call, usage);
  }

  void read_error(View event) {
    const View error = event["error"];
    const View data = error["data"];
    const std::string message{data["message"] ? data["message"].text() : error["name"].text()};
    std::string_view kind =
        kind_of_words(message + " " + std::string{data["responseBody"].text()}, data["statusCode"].integer());
    if (error["name"].text() == "ProviderAuthError") kind = "auth";
    if (kind.empty() && data["isRetryable"].flag()) kind = "outage";
    error_ = Refusal{std::string{kind}, message, reset_time(event)};
  }

  std::string model_;
  RetryWatch retries_;
  Complaints complaints_;
  std::string session_;
  std::string answer_;
  std::string ending_;
  // What ended the run. Its kind is empty when that was no refusal.
  std::optional<Refusal> error_;
  Result result_;
};

}  // namespace

const drudge_plugin drudge_plugin_entry = harness<OpenCode>("opencode", DRUDGE_VERSION);
