// schema and config schema
#include "config/schemas.hpp"

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "config/settings_schema.hpp"

namespace drudge {
namespace {

constexpr std::size_t largest_document = 64 * MiB;

struct Ask {
  std::optional<SchemaName> name;
  std::optional<fs::path> out;
  std::optional<std::string> document;
  std::string file;
  std::optional<SchemaName> against;
};
BOOST_DESCRIBE_STRUCT(Ask, (), (name, out, document, file, against))

struct AllSchemas {
  std::map<std::string, json::Value> schemas;
};
BOOST_DESCRIBE_STRUCT(AllSchemas, (), (schemas))

void render_all(Page& page, const AllSchemas& result) {
  std::vector<Row> rows;
  rows.reserve(result.schemas.size());
  for (const auto& [name, definition] : result.schemas)
    rows.push_back({{name, Tone::strong}, json::to<std::string>(definition.at("description"))});
  page.table({"NAME", "DESCRIBES"}, rows);
  page.line(Cell{"Print one with: drudge schema --name NAME", Tone::faint});
}

struct OneSchema {
  SchemaName schema{};
  json::Value definition;
};
BOOST_DESCRIBE_STRUCT(OneSchema, (), (schema, definition))

void render_one(Page& page, const OneSchema& result) { page.content(schema_text(result.schema)); }

struct Written {
  fs::path directory;
  Strings written;
};
BOOST_DESCRIBE_STRUCT(Written, (), (directory, written))

Written write_schemas(const Context& context, const Ask& given) {
  const fs::path directory = context.caller().directory / expand_home(*given.out);
  if (fs::exists(below(directory, ".")) && !fs::is_directory(directory))
    throw Invalid{fmt::format("cannot write into {}: it is not a directory", given.out->string())};
  fs::create_directories(directory);
  Written result{*given.out};
  for (const SchemaName name : given.name ? std::vector{*given.name} : values_of<SchemaName>()) {
    result.written.push_back(name_of(name) + ".json");
    replace_file(directory / result.written.back(), schema_text(name));
  }
  return result;
}

void render_written(Page& page, const Written& result) {
  page.line({"Wrote", join(result.written, ", "), "into", {result.directory.string(), Tone::strong}});
}

struct Validated {
  std::string file;
  SchemaName schema{};
  bool valid = false;
  Strings errors;

  int exit_code() const { return valid ? 0 : 2; }
};
BOOST_DESCRIBE_STRUCT(Validated, (), (file, schema, valid, errors))

void render_validated(Page& page, const Validated& result) {
  page.line({result.file, result.valid ? Cell{"is a valid", Tone::good} : Cell{"is not a valid", Tone::bad},
             name_of(result.schema) + (result.valid ? "." : ":")});
  for (const std::string& error : result.errors) page.line("  " + error);
}

Reply schema(Context& context, const Ask& given) {
  if (given.document) {
    if (given.name || given.out)
      throw Invalid{"--validate cannot go with --name or --out", Hint{"name its schema with --against"}};
    const SchemaName name = given.against.value_or(SchemaName::handoff);
    const Strings errors = schema_errors(name, json::parse(*given.document, given.file));
    return reply_with(Validated{given.file, name, errors.empty(), errors}, render_validated);
  }
  if (given.against) throw Invalid{"--against needs a document", Hint{"add --validate FILE"}};
  if (given.out) return reply_with(write_schemas(context, given), render_written);
  if (given.name)
    return reply_with(OneSchema{*given.name, json::parse(schema_text(*given.name))}, render_one);
  AllSchemas all;
  for (const SchemaName name : values_of<SchemaName>())
    all.schemas[name_of(name)] = json::parse(schema_text(name));
  return reply_with(std::move(all), render_all);
}

Content config_schema(Context&, const NoParameters&) {
  return {json::write(settings_schema(), json::Layout::indented) + "\n"};
}

}  // namespace

void add_schemas(Commands& commands) {
  commands.push_back(define({.name = "config schema",
                             .help = "Print the JSON Schema of the settings files, for an editor",
                             .survives_bad_settings = true},
                            config_schema));
  commands.push_back(
      define({.name = "schema",
              .help = "Print or write the published JSON Schemas, or check a document against one",
              .parameters = {{"name", "Only this one: ticket, packet, manifest, sandbox or handoff"},
                             {"out", "The directory to write them into"},
                             {.key = "document",
                              .help = "The JSON document to check",
                              .file_option = "--validate",
                              .file_limit = largest_document,
                              .file_name_key = "file",
                              .file_only = true},
                             {.key = "file", .help = "The document's name", .file_only = true},
                             {"against", "The schema that --validate uses; handoff by default"}},
              .local_only = true,
              .survives_bad_settings = true},
             schema));
}

}  // namespace drudge
