// Money, tokens and prices.
#pragma once

#include <cstdint>
#include <map>

#include "util/types.hpp"

namespace drudge {

// Whole micro-dollars, so that sums are exact. In JSON it is dollars.
struct Money {
  std::int64_t count = 0;

  static Money from_number(double dollars);
  double to_number() const { return static_cast<double>(count) / 1e6; }
  friend Money operator+(Money a, Money b) { return {a.count + b.count}; }
  friend Money operator-(Money a, Money b) { return {a.count - b.count}; }
  auto operator<=>(const Money&) const = default;
};

// "$1.25", "$0.0040"
std::string format_money(Money money);

// `input_tokens` leaves out the cached ones.
struct Tokens {
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  std::int64_t cache_read_tokens = 0;
  std::int64_t cache_write_tokens = 0;

  std::int64_t total() const { return input_tokens + output_tokens + cache_read_tokens + cache_write_tokens; }
};
BOOST_DESCRIBE_STRUCT(Tokens, (), (input_tokens, output_tokens, cache_read_tokens, cache_write_tokens))

// Dollars for a million tokens. Cached tokens with no price of their own cost as much as input.
struct Price {
  double input = 0;
  double output = 0;
  std::optional<double> cache_read;
  std::optional<double> cache_write;
};
BOOST_DESCRIBE_STRUCT(Price, (), (input, output, cache_read, cache_write))

using Prices = std::map<std::string, Price>;

// By the longest name in the table that begins the model's name. Nothing when there is none.
std::optional<Money> estimate_cost(const Tokens& tokens, std::string_view model, const Prices& prices);

// Why a limit on money refuses such a model.
std::string missing_price(std::string_view model);

// What a Session or a Task has used.
struct Spend {
  std::int64_t tokens = 0;
  Money cost_usd;
  // Some of the cost comes from a price table, not from the agent.
  bool cost_estimated = false;
  // Tokens of a model with no price, which the cost leaves out.
  std::int64_t unpriced_tokens = 0;
};
BOOST_DESCRIBE_STRUCT(Spend, (), (tokens, cost_usd, cost_estimated, unpriced_tokens))

Spend operator+(const Spend& a, const Spend& b);
Spend operator-(const Spend& a, const Spend& b);

}  // namespace drudge
