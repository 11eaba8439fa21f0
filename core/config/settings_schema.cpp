#include "config/settings_schema.hpp"

#include "config/embedded.hpp"
#include "config/settings.hpp"
#include "config/toml.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

template <class T>
json::Object schema_of(const std::string& key, const json::Object& help, const json::Value* preset);

template <class T>
json::Object table_schema(const std::string& key, const json::Object& help, const json::Value* preset) {
  json::Object properties;
  for_each_member<T>([&](std::string_view name, auto member) {
    using Member = std::remove_cvref_t<decltype(std::declval<T>().*member)>;
    const std::string path = key.empty() ? std::string{name} : fmt::format("{}.{}", key, name);
    const json::Value* own =
        preset != nullptr && preset->is_object() ? preset->get_object().if_contains(name) : nullptr;
    json::Object property = schema_of<Member>(path, help, own);
    if (const json::Value* text = help.if_contains(path)) property["description"] = *text;
    if (own != nullptr && !property.contains("properties")) property["default"] = *own;
    properties[name] = std::move(property);
  });
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

// The items of a list or a table of names have their parent's key.
template <class T>
json::Object schema_of(const std::string& key, const json::Object& help, const json::Value* preset) {
  if constexpr (std::is_same_v<T, bool>) {
    return {{"type", "boolean"}};
  } else if constexpr (std::is_integral_v<T>) {
    return {{"type", "integer"}, {"minimum", 0}};
  } else if constexpr (std::is_floating_point_v<T> || Quantity<T>) {
    return {{"type", "number"}, {"minimum", 0}};
  } else if constexpr (std::is_enum_v<T>) {
    return {{"type", "string"}, {"enum", json::from(names_of<T>())}};
  } else if constexpr (std::is_same_v<T, Duration>) {
    return {{"type", json::Array{"string", "integer"}}, {"maximum", 0}, {"format", "x-duration"}};
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, fs::path>) {
    return {{"type", "string"}};
  } else if constexpr (std::is_same_v<T, RawJson>) {
    return {};
  } else if constexpr (is_a<T, std::optional>) {
    return schema_of<typename T::value_type>(key, help, preset);
  } else if constexpr (is_a<T, std::vector>) {
    return {{"type", "array"}, {"items", schema_of<typename T::value_type>(key, help, nullptr)}};
  } else if constexpr (is_a<T, std::map>) {
    return {{"type", "object"},
            {"additionalProperties", schema_of<typename T::mapped_type>(key, help, nullptr)}};
  } else {
    return table_schema<T>(key, help, preset);
  }
}

}  // namespace

json::Object settings_schema() {
  const json::Value defaults = parse_toml(embedded::default_settings(), "defaults").values;
  json::Object schema =
      table_schema<Settings>("", parse_toml(embedded::setting_help(), "help").values, &defaults);
  for_each_member<MachineSettings>([&](std::string_view name, auto) {
    schema["properties"].get_object()[name].get_object()["x-machine-only"] = true;
  });
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["title"] = "drudge's settings: config.toml, drudge.toml and .drudge/local.toml";
  return schema;
}

}  // namespace drudge
