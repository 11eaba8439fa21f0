#include "plugin/options.hpp"

#include "util/json_codec.hpp"

namespace drudge {
namespace {

template <class T>
void expect(const json::Reader& reader) {
  T value{};
  reader.read(value);
}

void check_type(const json::Reader& reader, OptionType type) {
  switch (type) {
    case OptionType::text: return expect<std::string>(reader);
    case OptionType::list: return expect<Strings>(reader);
    case OptionType::integer: return expect<std::int64_t>(reader);
    case OptionType::number: return expect<double>(reader);
    case OptionType::flag: return expect<bool>(reader);
  }
}

}  // namespace

std::map<std::string, Declaration> declarations_of(const Plugin& plugin) {
  return json::decode<std::map<std::string, Declaration>>(
      plugin.declared_options(), fmt::format("the options of {}", plugin.file().path.string()));
}

Options checked_options(const Plugin& plugin, const Options& given, const std::string& table) {
  const auto declared = declarations_of(plugin);
  Options options;
  Strings names;
  for (const auto& [name, declaration] : declared) {
    options[name] = declaration.default_;
    names.push_back(name);
  }
  for (const auto& [name, raw] : given) {
    const std::string key = fmt::format("{}.{}", table, name);
    if (!declared.contains(name)) {
      const auto close = nearest(name, names);
      throw json::BadValue{key, fmt::format("is not an option of the plugin {}", plugin.file().name),
                           Hint{close ? fmt::format("did you mean {}.{}?", table, *close) : "remove it"}};
    }
    const json::Value value = json::from(raw);
    check_type({value, json::UnknownKeys::refuse, key},
               json::to<OptionType>(json::from(declared.at(name).type)));
    options[name] = raw;
  }
  return options;
}

}  // namespace drudge
