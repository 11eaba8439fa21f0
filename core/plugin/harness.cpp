#include "plugin/harness.hpp"

#include "plugin/call.hpp"

namespace drudge {
namespace {

// A harness works on text and small files; it never waits for a network.
constexpr Duration call_time = 10s;

json::Value with_choice(json::Value request, const HarnessChoice& choice) {
  request.get_object()["name"] = choice.name;
  request.get_object()["options"] = json::from(choice.options);
  return request;
}

}  // namespace

Harness::Harness(HarnessChoice choice) : choice_{std::move(choice)}, plugin_{choice_.plugin} {}

HarnessTraits Harness::describe(const Surroundings& surroundings) const {
  return ask<HarnessTraits>(plugin_, plugin_.table<drudge_harness>(DRUDGE_HARNESS).describe,
                            with_choice(json::from(surroundings), choice_), call_time);
}

Strings Harness::attach(const AgentRequest& request) const {
  const auto* table = plugin_.optional_table<drudge_harness_attach>(DRUDGE_HARNESS_ATTACH);
  if (table == nullptr) return {};
  return ask<Program>(plugin_, table->attach, with_choice(json::from(request), choice_), call_time).argv;
}

struct HarnessRun::State {
  explicit State(Plugin loaded)
      : plugin{std::move(loaded)},
        table{plugin.table<drudge_harness>(DRUDGE_HARNESS)},
        poll_table{plugin.optional_table<drudge_harness_poll>(DRUDGE_HARNESS_POLL)} {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (run) table.destroy(*run);
  }

  template <class Invoke>
  std::vector<AgentEvent> events_of(Invoke invoke) {
    PluginCall call{plugin, call_time, &output};
    invoke(&call);
    call.check();
    std::vector<AgentEvent> events;
    for (const std::string& text : std::exchange(output.events, {})) {
      auto event = decode_event(text);
      if (event && !std::holds_alternative<event::Step>(*event)) events.push_back(std::move(*event));
    }
    return events;
  }

  Plugin plugin;
  const drudge_harness& table;
  const drudge_harness_poll* poll_table;
  std::optional<void*> run;
  HarnessOutput output;
  Program program;
};

HarnessRun::HarnessRun(const Harness& harness, const AgentRequest& request)
    : state_{std::make_unique<State>(harness.plugin())} {
  PluginCall call{state_->plugin, call_time, &state_->output};
  void* run =
      state_->table.start(&call, borrow(json::write(with_choice(json::from(request), harness.choice()))));
  call.check();
  state_->run = run;
  const auto reply = call.checked_reply<Program>();
  if (reply.argv.empty()) throw call.failure("gave no command");
  state_->program = {reply.argv, request.workspace, overlay(request.env, reply.env)};
}

HarnessRun::~HarnessRun() = default;

const Program& HarnessRun::program() const { return state_->program; }

std::vector<AgentEvent> HarnessRun::read(Channel channel, std::string_view line) {
  return state_->events_of([&](drudge_call* call) {
    state_->table.read(call, *state_->run, static_cast<int>(channel), borrow(to_utf8(line)));
  });
}

bool HarnessRun::polls() const { return state_->poll_table != nullptr; }

std::vector<AgentEvent> HarnessRun::poll() {
  return state_->events_of([&](drudge_call* call) { state_->poll_table->poll(call, *state_->run); });
}

std::vector<AgentEvent> HarnessRun::finish(int exit_code) {
  return state_->events_of([&](drudge_call* call) { state_->table.finish(call, *state_->run, exit_code); });
}

std::string& HarnessRun::input() { return state_->output.input; }

bool HarnessRun::wants_input_closed() const { return state_->output.close_input; }

}  // namespace drudge
