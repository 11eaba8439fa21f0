// What a harness makes of an agent's output (docs/plugins.md), and what those events add up to.
#pragma once

#include <variant>

#include "model/usage.hpp"
#include "util/time.hpp"

namespace drudge {

enum class RefusalKind { auth, billing, usage_limit, rate_limit, outage };
BOOST_DESCRIBE_ENUM(RefusalKind, auth, billing, usage_limit, rate_limit, outage)

// A Session's stages, in order. A check has `verify` in place of the last two.
enum class Stage { workspace, setup, verify, agent, commit };
BOOST_DESCRIBE_ENUM(Stage, workspace, setup, verify, agent, commit)

namespace event {

struct Session {
  static constexpr std::string_view type = "session";
  std::string id;
};
BOOST_DESCRIBE_STRUCT(Session, (), (id))

struct Text {
  static constexpr std::string_view type = "text";
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Text, (), (text))

struct Tool {
  static constexpr std::string_view type = "tool";
  std::string name;
  std::string input;
};
BOOST_DESCRIBE_STRUCT(Tool, (), (name, input))

struct Notice {
  static constexpr std::string_view type = "notice";
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Notice, (), (text))

struct Usage : Tokens {
  static constexpr std::string_view type = "usage";
  std::string model;
  std::optional<Money> cost_usd;
  bool estimated = false;
  bool replace = false;
};
BOOST_DESCRIBE_STRUCT(Usage, (Tokens), (model, cost_usd, estimated, replace))

struct Gauge {
  static constexpr std::string_view type = "gauge";
  std::string window;
  double used = 0;
  std::optional<Instant> reset_at;
};
BOOST_DESCRIBE_STRUCT(Gauge, (), (window, used, reset_at))

struct Refusal {
  static constexpr std::string_view type = "refusal";
  RefusalKind kind = RefusalKind::outage;
  std::string message;
  std::optional<Instant> reset_at;
  bool stop = false;
};
BOOST_DESCRIBE_STRUCT(Refusal, (), (kind, message, reset_at, stop))

struct State {
  static constexpr std::string_view type = "state";
  RawJson value;
};
BOOST_DESCRIBE_STRUCT(State, (), (value))

struct Result {
  static constexpr std::string_view type = "result";
  bool ok = true;
  std::string text;
  int turns = 0;
  bool unknown_conversation = false;
};
BOOST_DESCRIBE_STRUCT(Result, (), (ok, text, turns, unknown_conversation))

// The supervisor's own: a stage, or one command of it, begins.
struct Step {
  static constexpr std::string_view type = "step";
  Stage stage = Stage::workspace;
  std::string command;
};
BOOST_DESCRIBE_STRUCT(Step, (), (stage, command))

}  // namespace event

using AgentEvent = std::variant<event::Session, event::Text, event::Tool, event::Notice, event::Usage,
                                event::Gauge, event::Refusal, event::State, event::Result, event::Step>;

std::string encode_event(const AgentEvent& event);
// An event of an unknown type is nothing. One with a wrong value becomes a notice that says so.
std::optional<AgentEvent> decode_event(std::string_view text);

// Fills in an estimate where the agent gave no cost and the table has the model.
event::Usage with_cost(event::Usage usage, const Prices& prices);

// The sum of a Session's events so far.
struct Digest {
  Stage stage = Stage::workspace;
  std::string conversation;
  RawJson state;
  std::string last_message;
  Spend spend;
  // The same, by the model's name, which is empty where the agent gave none.
  std::map<std::string, Spend> by_model;
  // The last reading of each window.
  std::map<std::string, event::Gauge> gauges;
  std::optional<event::Refusal> refusal;
  std::optional<event::Result> result;
  // What was spent before the agent last started, which a total that it reports leaves out.
  Spend earlier_runs;

  void add(const AgentEvent& event);
  // The agent's own word, which is only a claim.
  bool claims_success(int exit_code) const { return exit_code == 0 && !refusal && result && result->ok; }
};

}  // namespace drudge
