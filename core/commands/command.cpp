#include "commands/command.hpp"

#include <algorithm>

#include "commands/groups.hpp"
#include "commands/rights.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

std::string kind_name(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid: return "ValidationError";
    case ErrorKind::not_found: return "NotFound";
    case ErrorKind::conflict: return "Conflict";
    case ErrorKind::budget_exceeded: return "BudgetExceeded";
    case ErrorKind::lease_expired: return "LeaseExpired";
    case ErrorKind::outside: break;
  }
  return "adapter";
}

Commands& table() {
  static Commands commands = [] {
    Commands all;
    for (const auto add : groups) add(all);
    return all;
  }();
  return commands;
}

}  // namespace

json::Value typed_value(ParameterType type, const std::string& text) try {
  return type == ParameterType::text ? json::Value(text) : json::parse(text);
} catch (const Invalid&) {
  return json::Value(text);
}

Reply Command::run(Context& context, const json::Object& given) const {
  for (const Parameter& parameter : parameters) {
    if (!parameter.is_required() || given.contains(parameter.key)) continue;
    throw Invalid{fmt::format("{} needs {}", name,
                              parameter.form == Form::argument ? upper(parameter.key)
                                                               : "--" + replace_all(parameter.key, "_", "-")),
                  Hint{fmt::format("run: drudge {} --help", name)}};
  }
  try {
    context.machine_settings();
    if (!survives_bad_settings) context.settings();
  } catch (const Error& error) {
    if (!survives_bad_settings && (needs_sound_settings || !context.use_last_good_settings(error))) throw;
  }
  check_rights(context, *this, given);
  Reply reply;
  try {
    reply = handle(context, given);
  } catch (const std::exception&) {
    context.deliver_notifications();
    throw;
  }
  context.deliver_notifications();
  if (effects == Effects::writes) context.show_on_forge();
  reply.data["ok"] = true;
  reply.data["command"] = name;
  return reply;
}

const Commands& all_commands() { return table(); }

void add_commands(void (*group)(Commands&)) { group(table()); }

const Command* find_command(std::string_view name) {
  const auto found = std::ranges::find_if(all_commands(), [&](const Command& command) {
    return command.name == name || contains(command.aliases, name);
  });
  return found == all_commands().end() ? nullptr : &*found;
}

Reply refusal(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  const ErrorKind kind = error != nullptr ? error->kind() : ErrorKind::outside;
  const std::string message = mask_known_secrets(failure.what());
  const std::string hint = error != nullptr ? error->hint() : "";
  Reply reply{.data = {{"ok", false}, {"error", message}, {"kind", kind_name(kind)}},
              .exit_code = kind == ErrorKind::outside ? 3 : 2};
  if (!hint.empty()) reply.data["hint"] = hint;
  reply.render = [message, hint](Page& page) {
    page.line({{"error:", Tone::bad}, message});
    if (!hint.empty()) page.line({{" hint:", Tone::faint}, hint});
  };
  return reply;
}

}  // namespace drudge
