// Limits on the cost of a day or a month, which many Sessions share.
#pragma once

#include <algorithm>

#include "model/usage.hpp"
#include "util/time.hpp"

namespace drudge {

BOOST_DESCRIBE_ENUM(Period, day, month)

enum class Reach { project, machine };
BOOST_DESCRIBE_ENUM(Reach, project, machine)

struct Ceiling {
  Reach reach = Reach::project;
  Period period = Period::day;
  Money amount;

  // Its key in the settings.
  std::string key() const {
    return fmt::format("{}.{}_cost_usd", reach == Reach::project ? "limits" : "ceilings",
                       period == Period::day ? "daily" : "monthly");
  }
};
BOOST_DESCRIBE_STRUCT(Ceiling, (), (reach, period, amount))

// How much of a ceiling is used.
struct CeilingUse : Ceiling {
  Money spent;
  // What running Sessions may still spend without asking.
  Money reserved;
  Instant resets_at;

  Money room() const { return amount - spent - reserved; }
  // What one Session reserves at a time. It is little, so that an idle agent keeps next to nothing from the
  // others.
  Money share() const {
    return {std::clamp<std::int64_t>((room().count + 3) / 4, 0, (amount.count + 99) / 100)};
  }
  bool is_reached() const { return spent >= amount; }
  std::string in_words() const {
    return fmt::format("{} has cost {}{}, and {} is {}", period == Period::day ? "today" : "this month",
                       format_money(spent), is_reached() ? "" : " with the rest reserved for running agents",
                       key(), format_money(amount));
  }
};
BOOST_DESCRIBE_STRUCT(CeilingUse, (Ceiling), (spent, reserved, resets_at))

}  // namespace drudge
