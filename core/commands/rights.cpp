#include "commands/rights.hpp"

#include <algorithm>

#include "commands/reserved.hpp"
#include "ledger/events.hpp"

namespace drudge {
namespace {

bool is_given(const json::Object& given, std::string_view key) {
  const json::Value* value = given.if_contains(key);
  return value != nullptr && !value->is_null() && *value != false;
}

}  // namespace

bool has_right(const Caller& caller, Right right) { return std::ranges::count(caller.withheld, right) == 0; }

void require_right(const Caller& caller, Right right, std::string_view action) {
  if (has_right(caller, right)) return;
  const auto refuse = [&](std::string_view deed, std::string_view option) {
    throw Conflict{fmt::format("cannot {}: this caller may not {}", action, deed),
                   Hint{fmt::format("ask a person to do it; they can allow it with: drudge mcp {}", option)}};
  };
  if (right == Right::accept) refuse("accept work", "--allow-accept");
  if (right == Right::safety) refuse("change what keeps agents in bounds", "--allow-safety");
  throw Conflict{fmt::format("cannot {}: only a person may", action)};
}

void check_rights(Context& context, const Spec& spec, const json::Object& given) {
  const Caller& caller = context.caller();
  if (caller.withheld.empty()) return;
  require_right(caller, spec.needs, "run " + spec.name);
  for (const Parameter& parameter : spec.parameters) {
    if (is_given(given, parameter.key))
      require_right(caller, parameter.needs, fmt::format("run {} with {}", spec.name, parameter.key));
  }
  check_reserved(context, spec, given);
  if (!spec.starts_work || has_right(caller, Right::overrule)) return;
  if (const Hold hold = current_hold(context.ledger()); hold != Hold::none) {
    throw Conflict{
        fmt::format("cannot start work: drudge is {}", hold == Hold::drain ? "draining" : "paused"),
        Hint{"queue the task, which then starts once a person runs: drudge unpause"}};
  }
}

Starter starter_for(const Caller& caller) {
  return has_right(caller, Right::overrule) ? Starter::person : Starter::scheduler;
}

Command destructive(Command command) {
  command.destructive = true;
  return command;
}

Command starting_work(Command command) {
  command.starts_work = true;
  return command;
}

Command needing(Right right, Command command) {
  command.needs = right;
  return command;
}

}  // namespace drudge
