#include "http/parameters.hpp"

#include <algorithm>

namespace drudge::http {
namespace {

json::Object body_of(const Request& request) {
  const std::string text = saved_text(request.body, "the request's body");
  if (trim(text).empty()) return {};
  json::Value body = json::parse(text, "the request's body");
  if (!body.is_object())
    throw Invalid{"the request's body must be a JSON object of parameters", Hint{"see /api/openapi.json"}};
  return std::move(body.get_object());
}

json::Value from_query(ParameterType type, const Strings& texts) {
  if (type == ParameterType::list) return json::Array(texts.begin(), texts.end());
  return type == ParameterType::flag && texts.back().empty() ? json::Value(true)
                                                             : typed_value(type, texts.back());
}

void clean(json::Value& value, const Parameter& parameter) {
  if (json::Array* items = value.if_array()) {
    for (json::Value& item : *items) clean(item, parameter);
  }
  if (!value.is_string()) return;
  if (parameter.file_limit > 0 && value.get_string().size() > parameter.file_limit) {
    throw Invalid{fmt::format("{} is over the limit of {}", parameter.key, format_size(parameter.file_limit)),
                  Hint{"shorten it"}};
  }
  value = saved_text(value.get_string(), "the " + parameter.key);
}

}  // namespace

json::Object parameters_of(const Request& request, const std::vector<Parameter>& declared) {
  json::Object values = body_of(request);
  for (const auto& [key, texts] : request.query) {
    if (values.contains(key))
      throw Invalid{fmt::format("{} is in both the query and the body", clip(key, 80)), Hint{"give it once"}};
    const auto parameter = std::ranges::find(declared, key, &Parameter::key);
    values[key] = from_query(parameter == declared.end() ? ParameterType::text : parameter->type, texts);
  }
  for (const Parameter& parameter : declared) {
    json::Value* value = values.if_contains(parameter.key);
    if (value != nullptr && value->is_null()) {
      values.erase(parameter.key);
    } else if (value != nullptr) {
      clean(*value, parameter);
    }
  }
  return values;
}

}  // namespace drudge::http
