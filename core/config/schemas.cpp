#include "config/schemas.hpp"

#include <valijson/adapters/boost_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "config/embedded.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_error = 400;

// Valijson writes a place as "<root>", "[nodes]", "[0]".
std::string path_of(const Strings& steps) {
  std::string path = "$";
  for (const std::string& step : steps) {
    if (!step.starts_with('[')) continue;
    const std::string name = step.substr(1, step.size() - 2);
    path += name.find_first_not_of("0123456789") == std::string::npos ? step : "." + name;
  }
  return path;
}

// To JSON Schema 2.0 is an integer, and to Valijson it is not.
void make_whole_numbers_integers(json::Value& value) {
  boost::system::error_code inexact;
  if (value.is_double()) {
    if (const auto whole = value.to_number<std::int64_t>(inexact); !inexact) value = whole;
  } else if (value.is_array()) {
    for (json::Value& item : value.get_array()) make_whole_numbers_integers(item);
  } else if (value.is_object()) {
    for (auto& member : value.get_object()) make_whole_numbers_integers(member.value());
  }
}

}  // namespace

std::string_view schema_text(SchemaName name) {
  switch (name) {
    case SchemaName::ticket: return embedded::ticket_schema();
    case SchemaName::packet: return embedded::packet_schema();
    case SchemaName::manifest: return embedded::manifest_schema();
    case SchemaName::sandbox: return embedded::sandbox_schema();
    case SchemaName::handoff: break;
  }
  return embedded::handoff_schema();
}

// Valijson matches a `pattern` by std::regex, whose stack grows with the match, and does so even after
// `maxLength` has failed. So each pattern in the schemas is anchored and bounds its own length.
Strings schema_errors(const json::Value& definition, json::Value document) {
  using valijson::adapters::BoostJsonAdapter;
  make_whole_numbers_integers(document);
  valijson::Schema schema;
  valijson::SchemaParser{}.populateSchema(BoostJsonAdapter{definition}, schema);
  valijson::ValidationResults results;
  if (valijson::Validator{}.validate(schema, BoostJsonAdapter{document}, &results)) return {};
  Strings errors;
  for (const auto& error : results) {
    // Each level above a fault says that it failed too.
    if (!errors.empty() && error.description.starts_with("Failed to validate")) continue;
    errors.push_back(clip(fmt::format("{}: {}", path_of(error.context), error.description), longest_error));
  }
  return errors;
}

Strings schema_errors(SchemaName name, json::Value document) {
  return schema_errors(json::parse(schema_text(name)), std::move(document));
}

}  // namespace drudge
