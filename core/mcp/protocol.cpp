#include "mcp/protocol.hpp"

#include "util/json_codec.hpp"

namespace drudge::mcp {
namespace {

// Newest first.
const Strings handshake_revisions{"2025-11-25", "2025-06-18", "2024-11-05"};
const Strings lone_revisions{"2026-07-28"};

enum class Code {
  parse_error = -32700,
  invalid_request = -32600,
  unknown_method = -32601,
  invalid_parameters = -32602,
  unknown_revision = -32022
};

json::Object error(const json::Value& id, Code code, const std::string& message,
                   const json::Value& data = {}) {
  json::Object details{{"code", static_cast<int>(code)}, {"message", message}};
  if (!data.is_null()) details["data"] = data;
  return {{"jsonrpc", "2.0"}, {"id", id}, {"error", details}};
}

// Null when there is none.
json::Value member(const json::Value& object, std::string_view key) {
  const json::Value* found = object.is_object() ? object.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : json::Value{};
}

std::string text_of(const json::Value& value) {
  return value.is_string() ? std::string{value.get_string()} : "";
}

json::Object identity() { return {{"name", "drudge"}, {"version", DRUDGE_VERSION}}; }

json::Object introduction(const Toolbox& toolbox) {
  json::Object result{{"instructions", toolbox.instructions}};
  result["capabilities"].emplace_object()["tools"].emplace_object();
  return result;
}

// What is offered depends on how the server was started, so no one else may reuse it.
json::Object uncached(json::Object result, const Request& request) {
  if (request.stands_alone) result.insert({{"ttlMs", 0}, {"cacheScope", "private"}});
  return result;
}

Step read_call(const Toolbox& toolbox, const Request& request, const json::Value& parameters) {
  const std::string name = text_of(member(parameters, "name"));
  const json::Value arguments = member(parameters, "arguments");
  const Command* command = toolbox.find(name);
  if (command == nullptr)
    return error(request.id, Code::invalid_parameters,
                 fmt::format("there is no tool \"{}\" here", clip(name, 80)));
  if (!arguments.is_null() && !arguments.is_object())
    return error(request.id, Code::invalid_parameters, "the arguments must be an object");
  return ToolCall{request, command, arguments.is_null() ? json::Object{} : arguments.get_object(),
                  member(member(parameters, "_meta"), "progressToken")};
}

Step read_request(const Toolbox& toolbox, const json::Value& id, const std::string& method,
                  const json::Value& parameters) {
  const std::string revision =
      text_of(member(member(parameters, "_meta"), "io.modelcontextprotocol/protocolVersion"));
  if (!revision.empty() && !contains(lone_revisions, revision)) {
    return error(id, Code::unknown_revision, "this revision of the protocol is not supported",
                 json::Object{{"requested", revision}, {"supported", json::from(lone_revisions)}});
  }
  const Request request{id, !revision.empty() || method == "server/discover"};
  if (method == "tools/call") return read_call(toolbox, request, parameters);
  if (method == "tools/list") return request.answer(uncached({{"tools", toolbox.describe()}}, request));
  if (method == "ping") return request.answer({});
  json::Object result = introduction(toolbox);
  if (method == "server/discover") {
    result["supportedVersions"] = json::from(lone_revisions);
    return request.answer(uncached(result, request));
  }
  if (method != "initialize")
    return error(id, Code::unknown_method, fmt::format("there is no method \"{}\"", clip(method, 80)));
  const std::string wanted = text_of(member(parameters, "protocolVersion"));
  result["protocolVersion"] = contains(handshake_revisions, wanted) ? wanted : handshake_revisions.front();
  result["serverInfo"] = identity();
  return request.answer(result);
}

}  // namespace

json::Object Request::answer(json::Object result) const {
  if (stands_alone) {
    result["resultType"] = "complete";
    result["_meta"].emplace_object()["io.modelcontextprotocol/serverInfo"] = identity();
  }
  return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

json::Object ToolCall::progress(int count, const std::string& message) const {
  const json::Object parameters{{"progressToken", progress_token}, {"progress", count}, {"message", message}};
  return {{"jsonrpc", "2.0"}, {"method", "notifications/progress"}, {"params", parameters}};
}

json::Object unreadable(const std::string& why) { return error({}, Code::parse_error, why); }

Step read_message(const Toolbox& toolbox, std::string_view line) try {
  if (trim(line).empty()) return {};
  const json::Value message = json::parse(line, "the message");
  const json::Value id = member(message, "id");
  const std::string method = text_of(member(message, "method"));
  const bool has_id = id.is_string() || id.is_number();
  if (member(message, "jsonrpc") != "2.0" || method.empty() || (!has_id && !id.is_null())) {
    return error(has_id ? id : json::Value{}, Code::invalid_request,
                 "a message must be one object with \"jsonrpc\": \"2.0\" and a method");
  }
  const json::Value parameters = member(message, "params");
  if (has_id) return read_request(toolbox, id, method, parameters);
  if (method == "notifications/cancelled") return Cancellation{member(parameters, "requestId")};
  return {};
} catch (const Invalid& failure) {
  return unreadable(failure.what());
}

}  // namespace drudge::mcp
