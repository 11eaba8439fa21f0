#include "http/openapi.hpp"

#include <algorithm>

#include "commands/parameter_schema.hpp"

namespace drudge::http {
namespace {

// All but the commands.
constexpr std::string_view frame_of_document = R"({
  "openapi": "3.1.0",
  "info": {"title": "drudge", "version": ")" DRUDGE_VERSION R"(",
           "description": "Each command is at /api/<its words>, and answers with what the command line prints."},
  "security": [{"token": []}],
  "components": {
    "securitySchemes": {"token": {"type": "http", "scheme": "bearer",
                                  "description": "The file `token` in drudge's home, or one from `drudge token add`"}},
    "responses": {
      "Result": {
        "description": "The result; as plain text where it is content, such as a diff",
        "headers": {"X-Drudge-Exit-Code": {"description": "The command's exit code", "schema": {"type": "integer"}}},
        "content": {
          "application/json": {"schema": {"type": "object", "required": ["ok", "command"],
                                          "properties": {"ok": {"const": true}, "command": {"type": "string"}}}},
          "text/plain": {"schema": {"type": "string"}}}},
      "Object": {"description": "Done", "content": {"application/json": {"schema": {"type": "object"}}}},
      "Refusal": {
        "description": "A refusal",
        "content": {"application/json": {"schema": {"type": "object", "required": ["ok", "error", "kind"], "properties": {
          "ok": {"const": false}, "error": {"type": "string"}, "hint": {"type": "string"},
          "kind": {"enum": ["ValidationError", "NotFound", "Conflict", "BudgetExceeded", "LeaseExpired", "adapter"]}}}}}}}},
  "paths": {
    "/api/health": {"get": {"operationId": "health", "summary": "Say whether the daemon is well", "security": [],
      "responses": {"200": {"$ref": "#/components/responses/Object"}}}},
    "/api/whoami": {"get": {"operationId": "whoami", "summary": "Give the token's name, and whether it may only read",
      "responses": {"200": {"$ref": "#/components/responses/Object"}}}},
    "/api/openapi.json": {"get": {"operationId": "openapi", "summary": "Give this description",
      "responses": {"200": {"$ref": "#/components/responses/Object"}}}},
    "/api/login": {"post": {"operationId": "log_in", "summary": "Give the token for a link's code", "security": [],
      "requestBody": {"required": true, "content": {"application/json": {"schema": {
        "type": "object", "required": ["code"], "properties": {"code": {"type": "string"}}}}}},
      "responses": {"200": {"$ref": "#/components/responses/Object"}}}},
    "/api/webhook": {"post": {"operationId": "webhook", "summary": "Poll the forge that has signed this", "security": [],
      "responses": {"202": {"$ref": "#/components/responses/Object"}}}},
    "/metrics": {"get": {"operationId": "metrics", "summary": "Give figures in Prometheus's text format",
      "responses": {"200": {"description": "The figures", "content": {"text/plain": {"schema": {"type": "string"}}}}}}}}
})";

json::Value response_named(std::string_view name) {
  return json::Object{{"$ref", fmt::format("#/components/responses/{}", name)}};
}

json::Value parameter(std::string_view name, std::string_view place, json::Object schema, bool is_required) {
  json::Object described{{"name", name}, {"in", place}, {"required", is_required}};
  described["description"] = schema.at("description");
  schema.erase("description");
  described["schema"] = std::move(schema);
  return described;
}

json::Object operation(const Command& command, const std::string& id) {
  json::Object described{{"operationId", replace_all(id, " ", "_")}, {"summary", command.help}};
  described["tags"].emplace_array().emplace_back(split(command.name, ' ').front());
  described["responses"].emplace_object()["200"] = response_named("Result");
  return described;
}

void add_stream(json::Object& described, const Command& command) {
  json::Array& parameters = described["parameters"].get_array();
  const auto add = [&](std::string_view name, std::string_view place, const char* type, const char* help) {
    parameters.push_back(parameter(name, place, {{"type", type}, {"description", help}}, false));
  };
  add("follow", "query", "boolean", "Answer with server-sent events");
  if (command.name == "events" || command.name == "task runlog")
    add("Last-Event-ID", "header", "string", "With follow: go on after the event with this id");
  if (command.name == "task runlog")
    add("tail", "query", "integer", "With follow: start so many bytes from the end of the last session");
  json::Object answer{{"description", "The result; with follow, server-sent events"}};
  json::Object& types = answer["content"].emplace_object();
  for (const char* type : {"application/json", "text/plain", "text/event-stream"})
    types[type].emplace_object();
  described["responses"].get_object()["200"] = std::move(answer);
}

json::Object get_operation(const Command& command, const json::Object& schema) {
  json::Object described = operation(command, "get " + command.name);
  json::Array& parameters = described["parameters"].emplace_array();
  for (const auto& property : schema.at("properties").get_object()) {
    const auto declared = std::ranges::find(command.parameters, std::string{property.key()}, &Parameter::key);
    parameters.push_back(parameter(property.key(), "query", property.value().get_object(),
                                   declared != command.parameters.end() && declared->is_required()));
  }
  if (std::ranges::any_of(command.parameters, is_stream)) add_stream(described, command);
  return described;
}

json::Object path_item(const Command& command) {
  const json::Object schema =
      parameter_schema(command, {{"project", "The project; by default the only one"}});
  json::Object post = operation(command, command.name);
  json::Object& body = post["requestBody"].emplace_object();
  body["required"] = schema.contains("required");
  body["content"].emplace_object()["application/json"].emplace_object()["schema"] = schema;
  json::Object item;
  item["post"] = std::move(post);
  if (command.effects == Effects::reads) item["get"] = get_operation(command, schema);
  return item;
}

}  // namespace

std::string path_of(const Spec& command) { return "/api/" + replace_all(command.name, " ", "/"); }

bool is_stream(const Parameter& flag) { return flag.endless && flag.key == "follow"; }

json::Object describe_api() {
  json::Object document = json::parse(frame_of_document).get_object();
  json::Object& paths = document["paths"].get_object();
  for (const Command& command : all_commands()) {
    if (!command.local_only) paths[path_of(command)] = path_item(command);
  }
  for (auto& path : paths) {
    for (auto& method : path.value().get_object())
      method.value().at("responses").get_object()["default"] = response_named("Refusal");
  }
  return document;
}

}  // namespace drudge::http
