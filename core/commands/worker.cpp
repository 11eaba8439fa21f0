#include "commands/worker.hpp"

#include <algorithm>

#include "ledger/sessions.hpp"

namespace drudge {
namespace {

SessionId own_session(const Ledger& ledger, const TaskId& task, const std::string& owner) {
  const Sessions sessions = sessions_of(ledger, task);
  const auto own = std::find_if(sessions.rbegin(), sessions.rend(), [&](const Session& session) {
    return session.kind == SessionKind::outside && session.owner == owner;
  });
  if (own == sessions.rend())
    throw NotFound{fmt::format("{} has no lease on {}", owner, task), Hint{"take one with session_start"}};
  return own->id;
}

Command bound(const Command& general, const TaskId& task, const std::string& owner) {
  Command command = general;
  Strings fixed;
  for (const std::string key : {"id", "owner", "session"}) {
    if (std::erase_if(command.parameters, [&](const Parameter& parameter) { return parameter.key == key; }) >
        0)
      fixed.push_back(key);
  }
  command.handle = [fixed, task, owner, handle = general.handle](Context& context, json::Object given) {
    for (const std::string& key : fixed) {
      if (given.contains(key))
        throw Invalid{fmt::format("a worker cannot choose the {}: it works on {} alone", key, task),
                      Hint{"leave it out"}};
      given[key] = key == "id"      ? task.text
                   : key == "owner" ? owner
                                    : own_session(context.ledger(), task, owner).text;
    }
    return handle(context, given);
  };
  return command;
}

}  // namespace

Commands worker_commands(const TaskId& task, const std::string& owner) {
  Commands commands;
  for (const char* name : {"session start", "task pack", "context list", "session checkpoint",
                           "session checkpoints", "session finish", "session fail"})
    commands.push_back(bound(*find_command(name), task, owner));
  return commands;
}

}  // namespace drudge
