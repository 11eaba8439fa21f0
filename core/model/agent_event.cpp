#include "model/agent_event.hpp"

#include <algorithm>

#include "util/json_codec.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_message = 8000;
constexpr std::size_t longest_name = 100;

// An agent's figures are not trusted to be sane: none may refund, or overflow a sum.
event::Usage bounded(event::Usage usage) {
  for_each_member<Tokens>([&](std::string_view, auto count) {
    usage.*count = std::clamp<std::int64_t>(usage.*count, 0, 1'000'000'000'000);
  });
  if (usage.cost_usd) usage.cost_usd = std::max(*usage.cost_usd, Money{});
  return usage;
}

template <class Event>
AgentEvent decode_as(json::Value& value) {
  if constexpr (std::is_same_v<Event, event::Tool>) {
    json::Value* input = value.get_object().if_contains("input");
    if (input != nullptr && !input->is_string()) *input = json::write(*input);
  }
  if constexpr (std::is_same_v<Event, event::Usage>) return bounded(json::to<Event>(value));
  return json::to<Event>(value);
}

struct Adder {
  Digest& digest;

  void operator()(const event::Session& session) const { digest.conversation = session.id; }
  void operator()(const event::State& state) const { digest.state = state.value; }
  void operator()(const event::Step& step) const {
    digest.stage = step.stage;
    if (step.stage != Stage::agent) return;
    digest.earlier_runs = digest.spend;
    digest.result.reset();
  }
  void operator()(const event::Refusal& refusal) const { digest.refusal = refusal; }
  void operator()(const event::Text& text) const {
    if (!trim(text.text).empty()) digest.last_message = clip(text.text, longest_message);
  }
  void operator()(const event::Usage& usage) const {
    const Spend spend{.tokens = usage.total(),
                      .cost_usd = usage.cost_usd.value_or(Money{}),
                      .cost_estimated = usage.estimated || !usage.cost_usd,
                      .unpriced_tokens = usage.cost_usd ? 0 : usage.total()};
    const Spend more = usage.replace ? digest.earlier_runs + spend - digest.spend : spend;
    digest.spend = usage.replace ? digest.earlier_runs + spend : digest.spend + spend;
    // A corrected total does not say which model it corrects, so the dearest takes the difference.
    const auto dearest = std::ranges::max_element(digest.by_model, {},
                                                  [](const auto& entry) { return entry.second.cost_usd; });
    Spend& share = usage.replace && dearest != digest.by_model.end()
                       ? dearest->second
                       : digest.by_model[clip(usage.model, longest_name)];
    share = share + more;
  }
  void operator()(event::Gauge gauge) const {
    gauge.window = clip(gauge.window, longest_name);
    gauge.used = std::clamp(gauge.used, 0.0, 1.0);
    digest.gauges[gauge.window] = gauge;
  }
  void operator()(const event::Result& result) const {
    (*this)(event::Text{result.text});
    digest.result = result;
    digest.result->text = clip(result.text, longest_message);
    if (result.ok) digest.refusal.reset();
  }
  void operator()(const auto&) const {}
};

}  // namespace

std::string encode_event(const AgentEvent& event) {
  return std::visit(
      [](const auto& alternative) {
        json::Value value = json::from(alternative);
        value.get_object()["type"] = alternative.type;
        return json::write(value);
      },
      event);
}

std::optional<AgentEvent> decode_event(std::string_view text) {
  std::optional<AgentEvent> event;
  try {
    json::Value value = json::parse_bytes(text, "an event");
    const json::Value* type = value.is_object() ? value.get_object().if_contains("type") : nullptr;
    if (type == nullptr || !type->is_string()) return std::nullopt;
    boost::mp11::mp_for_each<boost::mp11::mp_transform<std::type_identity, AgentEvent>>([&](auto identity) {
      using Event = typename decltype(identity)::type;
      if (std::string_view{type->get_string()} == Event::type) event = decode_as<Event>(value);
    });
  } catch (const Invalid& error) {
    event = event::Notice{fmt::format("skipped the event {}: {}", clip(text, 200), error.what())};
  }
  return event;
}

event::Usage with_cost(event::Usage usage, const Prices& prices) {
  usage.estimated = !usage.cost_usd;
  if (usage.estimated) usage.cost_usd = estimate_cost(usage, usage.model, prices);
  return usage;
}

void Digest::add(const AgentEvent& event) { std::visit(Adder{*this}, event); }

}  // namespace drudge
