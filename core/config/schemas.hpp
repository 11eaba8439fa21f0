// The published JSON Schemas, which are the files of config/schemas/.
#pragma once

#include "util/json.hpp"
#include "util/types.hpp"

namespace drudge {

enum class SchemaName { ticket, packet, manifest, sandbox, handoff };
BOOST_DESCRIBE_ENUM(SchemaName, ticket, packet, manifest, sandbox, handoff)

std::string_view schema_text(SchemaName name);
// Each is led by a path such as "$.nodes[0].id". A valid document has none.
Strings schema_errors(SchemaName name, json::Value document);
Strings schema_errors(const json::Value& definition, json::Value document);

}  // namespace drudge
