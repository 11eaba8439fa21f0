// Limits on the cost of a day or a month, which many Sessions share.
#pragma once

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
    return fmt::format("{}.{}_cost_usd", reach == Reach::project ? "limits" : "ceilings", period == Period::day ? "daily" : "monthly");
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
  bool is_reached() const { return spent >= amount; }
  std::string in_words() const {
    return fmt::format("{} has cost {}{}, and {} is {}", period == Period::day ? "today" : "this month", format_money(spent),
                       is_reached() ? "" : " with the rest reserved for running agents", key(), format_money(amount));
  }
};
BOOST_DESCRIBE_STRUCT(CeilingUse, (Ceiling), (spent, reserved, resets_at))

// What one Session reserves of the room under its ceilings. Most is left, so that others can start.
inline Money share_of(Money room) { return {room.count <= 0 ? 0 : (room.count + 3) / 4}; }

}  // namespace drudge
