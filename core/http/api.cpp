#include "http/api.hpp"

#include <algorithm>

#include "commands/placing.hpp"
#include "http/call.hpp"
#include "http/metrics.hpp"
#include "http/openapi.hpp"
#include "http/parameters.hpp"
#include "util/json_codec.hpp"

namespace drudge::http {
namespace {

const Command& command_at(const std::string& path) {
  if (const Command* command = find_command(join(split(path.substr(path.find('/', 1) + 1), '/'), " ")))
    return *command;
  Strings paths;
  for (const Command& command : all_commands()) {
    if (!command.local_only) paths.push_back(path_of(command));
  }
  const auto close = nearest(path, paths);
  throw NotFound{fmt::format("there is no {}", clip(path, 200)),
                 Hint{close ? fmt::format("did you mean {}?", *close) : "see /api/openapi.json"}};
}

void check_allowed(const Command& command, const Call& call, const Request& request) {
  const Hint in_a_terminal{"on the daemon's machine, run: drudge " + command.name};
  if (command.local_only) throw Denial{403, command.name + " is not offered over HTTP", in_a_terminal};
  if (command.effects == Effects::reads) return;
  if (request.only_reads()) throw Denial{405, command.name + " changes something", Hint{"use POST"}};
  if (call.holder.read_only)
    throw Denial{403,
                 fmt::format("the token of {} may only read, and {} writes", call.holder.name, command.name)};
}

bool follows(const Command& command, const json::Object& given, const Request& request) {
  const auto endless = std::ranges::find_if(command.parameters, [&](const Parameter& parameter) {
    return parameter.endless && given.contains(parameter.key) && given.at(parameter.key) == true;
  });
  if (endless == command.parameters.end()) return false;
  if (!is_stream(*endless))
    throw Invalid{endless->key + " needs a terminal", Hint{"follow /api/events?follow=true instead"}};
  if (request.method != "GET") throw Denial{405, "a stream needs GET"};
  return true;
}

Response run(const Command& command, Client& client, const Site& site) {
  check_allowed(command, client.call(), client.request());
  json::Object given = parameters_of(client.request(), command.parameters);
  Caller caller{.name = client.call().holder.name, .ledger = site.ledger.file(), .remote = true};
  place(caller, command, given, site.ledger);
  if (follows(command, given, client.request())) {
    client.start_stream();
    caller.stream = [&](const json::Object& item, const Row&) {
      if (!Tokens{site.home}.holder_of(client.call().token)) throw Denial{401, "the token has been revoked"};
      client.stream(json::write(item));
    };
  }
  Context context{std::move(caller)};
  Reply reply = command.run(context, given);
  Response response = reply.content ? as_text(std::move(*reply.content)) : as_json(200, reply.data);
  response.headers["X-Drudge-Exit-Code"] = std::to_string(reply.exit_code);
  return response;
}

Response respond(Client& client, const fs::path& ledger_file) {
  const std::string& path = client.request().path;
  const Command* command = nullptr;
  try {
    if (path == "/api/openapi.json") return as_json(200, describe_api());
    if (!fs::exists(ledger_file)) throw OutsideFailure{"the ledger is gone: " + ledger_file.string()};
    const Site site{find_home(), ledger_file};
    if (path == "/metrics") return {200, "text/plain; version=0.0.4; charset=utf-8", metrics(site.ledger)};
    command = &command_at(path);
    return run(*command, client, site);
  } catch (const std::exception& failure) {
    json::Object data = refusal(failure).data;
    if (command != nullptr) data["command"] = command->name;
    return as_json(status_of(failure), data);
  }
}

}  // namespace

void answer_call(const fs::path& ledger_file) {
  Client client;
  client.answer(respond(client, ledger_file));
}

}  // namespace drudge::http
