#include "commands/parameter_schema.hpp"

namespace drudge {
namespace {

const char* type_name(ParameterType type) {
  switch (type) {
    case ParameterType::integer: return "integer";
    case ParameterType::number: return "number";
    case ParameterType::flag: return "boolean";
    case ParameterType::text:
    case ParameterType::list: break;
  }
  return "string";
}

json::Object schema_of(const Parameter& parameter) {
  json::Object schema{{"type", type_name(parameter.type)}};
  if (!parameter.choices.empty())
    schema["enum"] = json::Array(parameter.choices.begin(), parameter.choices.end());
  if (parameter.type == ParameterType::list) schema = json::Object{{"type", "array"}, {"items", schema}};
  schema["description"] = parameter.help;
  return schema;
}

}  // namespace

json::Object parameter_schema(const Spec& spec, const std::vector<Parameter>& more) {
  json::Object properties;
  json::Array required;
  for (const auto* parameters : {&spec.parameters, &more}) {
    for (const Parameter& parameter : *parameters) {
      if (parameter.endless || properties.contains(parameter.key)) continue;
      properties[parameter.key] = schema_of(parameter);
      if (parameter.is_required()) required.emplace_back(parameter.key);
    }
  }
  json::Object schema{{"type", "object"}, {"additionalProperties", false}};
  schema["properties"] = std::move(properties);
  if (!required.empty()) schema["required"] = std::move(required);
  return schema;
}

}  // namespace drudge
