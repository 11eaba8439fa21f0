#include "model/usage.hpp"

#include <algorithm>
#include <cmath>

namespace drudge {

Money Money::from_number(double dollars) { return {std::llround(std::clamp(dollars, -1e9, 1e9) * 1e6)}; }

std::string format_money(Money money) {
  const bool is_small = money.count != 0 && money < Money::from_number(0.1);
  return fmt::format("${:.{}f}", money.to_number(), is_small ? 4 : 2);
}

std::optional<Money> estimate_cost(const Tokens& tokens, std::string_view model, const Prices& prices) {
  // Names sort before their extensions, so the last match is the longest.
  const Price* price = nullptr;
  for (const auto& [name, candidate] : prices) {
    if (model.starts_with(name)) price = &candidate;
  }
  if (price == nullptr) return std::nullopt;
  const auto cost = [](std::int64_t count, double for_a_million) {
    return static_cast<double>(count) * for_a_million / 1e6;
  };
  return Money::from_number(cost(tokens.input_tokens, price->input) +
                            cost(tokens.output_tokens, price->output) +
                            cost(tokens.cache_read_tokens, price->cache_read.value_or(price->input)) +
                            cost(tokens.cache_write_tokens, price->cache_write.value_or(price->input)));
}

Spend operator+(const Spend& a, const Spend& b) {
  return {a.tokens + b.tokens, a.cost_usd + b.cost_usd, a.cost_estimated || b.cost_estimated,
          a.unpriced_tokens + b.unpriced_tokens};
}

Spend operator-(const Spend& a, const Spend& b) {
  return {a.tokens - b.tokens, a.cost_usd - b.cost_usd, a.cost_estimated,
          a.unpriced_tokens - b.unpriced_tokens};
}

std::string missing_price(std::string_view model) {
  return fmt::format(
      R"(the model {0} has no price, so a limit on cost cannot hold; give it one under [prices."{0}"])",
      model.empty() ? "NAME" : model);
}

}  // namespace drudge
