// Any agent that speaks version 1 of the Agent Client Protocol: JSON-RPC, one message a line.
#include <deque>

#include "agents/acp/setup.hpp"
#include "agents/acp/work.hpp"
#include "common/refusal_words.hpp"

namespace {
using namespace drudge::acp;
using namespace drudge::common;
using namespace drudge::sdk;

constexpr int protocol_version = 1;
constexpr int needs_login = -32000;
constexpr int no_such_method = -32601;
constexpr int most_prompts = 10;

// The protocol has a code only for a missing login. Some agents use the provider's status as the code.
std::string_view kind_of(View error) {
  const std::int64_t code = error["code"].integer();
  const std::string words = lower(boost::json::serialize(error.copy()));
  const std::string_view kind = kind_of_words(words, code >= 400 && code < 600 ? code : 0);
  if (!kind.empty()) return kind;
  const bool is_login = contains_any(words, {"api key", "api-key", "authentication", "unauthorized"});
  return code == needs_login || is_login ? "auth" : "";
}

View config_option(View options, std::string_view category) {
  for (const View option : options.items()) {
    if (option["category"].text() == category || option["id"].text() == category) return option;
  }
  return {};
}

class Acp {
 public:
  static constexpr const char* options = declared_options;

  static Object describe(Call&, View request) { return traits(request); }

  Object start(Call& call, View request) {
    Object reply = command(request);
    request_ = request.copy();
    work_.emplace(request);
    // It offers no files and no terminal: the agent uses its own, inside the sandbox.
    ask(call, {"initialize",
               {{"protocolVersion", protocol_version},
                {"clientCapabilities", Object{}},
                {"clientInfo", Object{{"name", "drudge"}, {"version", DRUDGE_VERSION}}}}});
    return reply;
  }

  void read(Call& call, Channel channel, std::string_view line) {
    if (has_ended_) return;
    const Value parsed = channel == Channel::out ? parse(line) : Value{};
    const View message{parsed};
    if (!message.is_object()) {
      complaints_.add(line);
    } else if (message["method"]) {
      serve(call, message);
    } else if (message["id"].integer() == last_id_ || (message["error"] && !message["id"])) {
      message["error"] ? take_error(call, message["error"]) : take_result(call, message["result"]);
    }
  }

  void poll(Call& call) { work_->show_paragraphs(call); }

  void finish(Call& call, int) {
    if (has_ended_) return;
    work_->end_message(call);
    const std::string said = complaints_.text().empty() ? "" : ": " + std::string{complaints_.text()};
    emit(call, Result{false, "it ended without answering " + awaited_ + said});
  }

 private:
  struct Request {
    std::string method;
    Object params;
  };

  View given(std::string_view key) const { return View{request_}[key]; }
  std::string_view option(std::string_view name) const { return given("options")[name].text(); }

  static void send(Call& call, Object message) {
    message["jsonrpc"] = "2.0";
    call.send(boost::json::serialize(message) + "\n");
  }

  void ask(Call& call, const Request& request) {
    awaited_ = request.method;
    send(call, {{"id", ++last_id_}, {"method", request.method}, {"params", request.params}});
  }

  void end(Call& call, const Result& result) {
    has_ended_ = true;
    work_->end_message(call);
    emit(call, result);
    call.close_input();
  }

  void serve(Call& call, View message) {
    const std::string_view method = message["method"].text();
    const View params = message["params"];
    if (method == "session/request_permission") {
      const Object answer = work_->answer(call, params);
      send(call, {{"id", message["id"].copy()}, {"result", answer}});
    } else if (message["id"]) {
      send(call, {{"id", message["id"].copy()},
                  {"error", Object{{"code", no_such_method}, {"message", "Method not found"}}}});
    } else if (method == "session/update" && awaited_ == "session/prompt" &&
               params["sessionId"].text() == session_) {
      // Updates before the prompt replay a conversation that was loaded.
      note_model(params["update"]["configOptions"]);
      work_->update(call, params["update"]);
    }
  }

  bool is_resuming() const { return awaited_ == "session/load" || awaited_ == "session/resume"; }

  void take_error(Call& call, View error) {
    std::string text{error["message"].text()};
    if (error["data"]) text += " " + boost::json::serialize(error["data"].copy());
    const std::string_view kind = kind_of(error);
    if (!kind.empty()) emit(call, Refusal{std::string{kind}, text});
    end(call, {.text = awaited_ + " failed: " + text, .unknown_conversation = kind.empty() && is_resuming()});
  }

  void take_result(Call& call, View result) {
    note_model(result["configOptions"]);
    if (awaited_ == "session/prompt") return end_turn(call, result);
    if (awaited_ == "initialize") plan_opening(call, result);
    if (awaited_ == "session/new" || is_resuming()) plan_prompt(call, result);
    if (has_ended_) return;
    // A conversation is worth resuming only once it has the prompt.
    if (planned_.front().method == "session/prompt" && can_resume_) emit_session(call, session_);
    ask(call, planned_.front());
    planned_.pop_front();
  }

  void note_model(View config) {
    if (const View model = config_option(config, "model")) work_->set_model(model["currentValue"].text());
  }

  void plan_opening(Call& call, View agent) {
    if (agent["protocolVersion"].integer() != protocol_version) {
      return end(call, {.text = "the agent speaks version " +
                                boost::json::serialize(agent["protocolVersion"].copy()) +
                                " of ACP, and drudge speaks version 1"});
    }
    const View abilities = agent["agentCapabilities"];
    const bool skips_replay = abilities["sessionCapabilities"]["resume"].is_object();
    can_resume_ = skips_replay || abilities["loadSession"].flag();
    if (!option("auth_method").empty())
      planned_.push_back({"authenticate", {{"methodId", option("auth_method")}}});
    Request opening{"session/new", {{"cwd", given("workspace").text()}, {"mcpServers", Array{}}}};
    if (given("resume")) {
      if (!can_resume_)
        return end(call, {.text = "the agent cannot load a conversation", .unknown_conversation = true});
      session_ = given("resume")["id"].text();
      opening.method = skips_replay ? "session/resume" : "session/load";
      opening.params["sessionId"] = session_;
    }
    planned_.push_back(opening);
  }

  void plan_prompt(Call& call, View session) {
    if (!is_resuming()) session_ = session["sessionId"].text();
    if (session_.empty()) return end(call, {.text = "the agent gave its conversation no id"});
    for (const std::string name : {"mode", "model"}) {
      const std::string_view value = option(name);
      if (value.empty()) continue;
      if (const View offered = config_option(session["configOptions"], name)) {
        planned_.push_back({"session/set_config_option",
                            {{"sessionId", session_}, {"configId", offered["id"].text()}, {"value", value}}});
      } else if (name == "mode" && session["modes"]) {
        planned_.push_back({"session/set_mode", {{"sessionId", session_}, {"modeId", value}}});
      } else {
        return end(call,
                   {.text = "the agent offers no choice of " + name + "; unset it " + under_table(request_)});
      }
    }
    planned_.push_back(prompt(given("prompt").text()));
  }

  Request prompt(std::string_view text) {
    ++prompts_;
    Array blocks;
    blocks.push_back(Object{{"type", "text"}, {"text", text}});
    return {"session/prompt", {{"sessionId", session_}, {"prompt", blocks}}};
  }

  void end_turn(Call& call, View result) {
    work_->add_tokens(call, result["usage"]);
    const std::string reason{result["stopReason"].text()};
    const std::string denial = work_->take_denial();
    if (denial.empty() || (reason != "end_turn" && reason != "cancelled")) {
      const bool ok = reason == "end_turn";
      return end(call, {ok, ok ? work_->last_message()
                               : "the agent stopped early, for the reason \"" + reason + "\""});
    }
    // Some agents stop at a denial, to hear what the user wants instead.
    if (prompts_ == most_prompts)
      return end(call, {.text = "the agent kept stopping at denials, last since " + denial});
    ask(call,
        prompt("A tool call was denied, since " + denial +
               "\n\nNobody is here to allow it. Go on with the task in another way, or say what stops you."));
  }

  Value request_;
  std::optional<Work> work_;
  Complaints complaints_;
  // One request is open at a time. These follow it.
  std::deque<Request> planned_;
  std::string awaited_;
  std::int64_t last_id_ = 0;
  std::string session_;
  int prompts_ = 0;
  bool can_resume_ = false;
  bool has_ended_ = false;
};

}  // namespace

const drudge_plugin drudge_plugin_entry = harness<Acp>("acp", DRUDGE_VERSION);
