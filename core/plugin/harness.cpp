#include "plugin/harness.hpp"

#include "plugin/harness_calls.hpp"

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

HarnessCalls::HarnessCalls(const Harness& harness, const AgentRequest& request)
    : plugin_{harness.plugin()},
      table_{plugin_.table<drudge_harness>(DRUDGE_HARNESS)},
      poll_table_{plugin_.optional_table<drudge_harness_poll>(DRUDGE_HARNESS_POLL)} {
  PluginCall call{plugin_, call_time, &output};
  run_ = table_.start(&call, borrow(json::write(with_choice(json::from(request), harness.choice()))));
  call.check();
  try {
    const auto reply = call.checked_reply<Program>();
    if (reply.argv.empty()) throw call.failure("gave no command");
    program_ = {reply.argv, request.workspace, overlay(request.env, reply.env)};
  } catch (const Error&) {
    table_.destroy(run_);
    throw;
  }
}

template <class Invoke>
Strings HarnessCalls::events_of(Invoke invoke) {
  PluginCall call{plugin_, call_time, &output};
  invoke(&call);
  call.check();
  return std::exchange(output.events, {});
}

Strings HarnessCalls::read(Channel channel, std::string_view line) {
  return events_of(
      [&](drudge_call* call) { table_.read(call, run_, static_cast<int>(channel), borrow(line)); });
}

Strings HarnessCalls::poll() {
  return events_of([&](drudge_call* call) { poll_table_->poll(call, run_); });
}

Strings HarnessCalls::finish(int exit_code) {
  return events_of([&](drudge_call* call) { table_.finish(call, run_, exit_code); });
}

std::vector<AgentEvent> decode_events(const Strings& texts) {
  std::vector<AgentEvent> events;
  for (const std::string& text : texts) {
    auto event = decode_event(text);
    if (event && !std::holds_alternative<event::Step>(*event)) events.push_back(std::move(*event));
  }
  return events;
}

}  // namespace drudge
