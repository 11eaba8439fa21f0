#include "plugin/notifier.hpp"

#include <algorithm>

#include "plugin/call.hpp"
#include "util/environment.hpp"
#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr Duration describe_time = 10s;

struct Description {
  bool for_people = false;
  std::map<std::string, std::string> problems;
};
BOOST_DESCRIBE_STRUCT(Description, (), (for_people, problems))

const drudge_notifier& table_of(const Plugin& plugin) {
  return plugin.table<drudge_notifier>(DRUDGE_NOTIFIER);
}

std::string text_of(const RawJson& raw) {
  const json::Value value = json::from(raw);
  return value.is_string() ? std::string{value.get_string()} : "";
}

// People write a chat's number without quotes, and one recipient without brackets.
void widen(RawJson& raw, const Declaration& declared) {
  const json::Value value = json::from(raw);
  if (declared.type == "text" && value.is_int64()) raw.text = json::encode(raw.text);
  if (declared.type == "list" && value.is_string()) raw.text = fmt::format("[{}]", raw.text);
}

// The variable that NAME_env names, which is taken out of the options.
std::optional<std::string> take_variable(Options& given, const std::string& name, const std::string& table) {
  const auto entry = given.extract(name + "_env");
  if (!entry) return std::nullopt;
  const std::string key = fmt::format("{}.{}", table, entry.key());
  if (given.contains(name))
    throw json::BadValue{key, "cannot go together with " + name, Hint{"give one of them"}};
  if (!is_variable_name(text_of(entry.mapped())))
    throw json::BadValue{key, "must be the name of a variable",
                         Hint{"to give the value itself, use " + name}};
  return text_of(entry.mapped());
}

// The whole, the scheme, the host, and the rest.
std::optional<Strings> url_parts(std::string_view text) {
  static const Pattern url{R"(^(https?://)(?:[^/?#]*@)?([^/?#]*)/?(.*)$)"};
  return url.search(text);
}

// A server's answer may quote the path that it was asked for, which is the secret part of a URL.
std::string without_secrets(std::string text, const Strings& secrets) {
  constexpr std::size_t shortest = 4;
  for (const std::string& secret : secrets) {
    const auto url = url_parts(secret);
    for (const std::string& part : {secret, url ? url->back() : ""}) {
      if (part.size() >= shortest) text = replace_all(text, part, secret_mask);
    }
  }
  return mask_secrets(text);
}

}  // namespace

Notifier::Notifier(Plugin plugin, Options given, const std::string& table, const fs::path& base)
    : plugin_{std::move(plugin)} {
  const auto declarations = declarations_of(plugin_);
  std::map<std::string, std::string> variables;
  for (const auto& [name, declared] : declarations) {
    if (const auto source = declared.secret ? take_variable(given, name, table) : std::nullopt) {
      variables[name] = *source;
      if (const auto value = variable(*source)) given[name] = {json::encode(std::string{trim(*value)})};
      if (!given.contains(name)) unset_variables_.push_back(*source);
    }
    if (!given.contains(name)) continue;
    widen(given[name], declared);
    const std::string text = text_of(given[name]);
    if (declared.secret) secrets_.push_back(text);
    if (declared.path && !text.empty()) given[name] = {json::encode(below(base, expand_home(text)))};
  }
  std::ranges::sort(secrets_, std::greater{}, &std::string::size);
  options_ = checked_options(plugin_, given, table);

  const auto description =
      ask<Description>(plugin_, table_of(plugin_).describe,
                       json::Value(json::Object{{"options", json::from(options_)}}), describe_time);
  for_people_ = description.for_people;
  for (const auto& [name, problem] : description.problems) {
    const std::string key = fmt::format("{}.{}", table, name);
    if (!variables.contains(name)) throw json::BadValue{key, without_secrets(problem, secrets_)};
    if (given.contains(name))
      throw json::BadValue{key + "_env", fmt::format("names {}, whose value {}", variables[name],
                                                     without_secrets(problem, secrets_))};
  }
}

void Notifier::send(const Message& message, Duration timeout) const {
  if (!unset_variables_.empty()) {
    throw OutsideFailure{fmt::format("the variable {} is not set", unset_variables_.front()),
                         Hint{"export it, or put it in env_file"}};
  }
  json::Object notification = json::from(message).get_object();
  if (message.harness.empty()) notification.erase("harness");
  try {
    ask<RawJson>(plugin_, table_of(plugin_).send,
                 json::Value(json::Object{{"options", json::from(options_)}, {"notification", notification}}),
                 timeout);
  } catch (const Error& error) {
    constexpr std::size_t longest_error = 400;
    static const Pattern space{R"(\s+)"};
    throw OutsideFailure{
        clip(trim(space.replace(printable(without_secrets(error.what(), secrets_)), " ")), longest_error),
        Hint{without_secrets(error.hint(), secrets_)}};
  }
}

Options with_secrets_masked(const Plugin& plugin, Options table) {
  for (const auto& [name, declared] : declarations_of(plugin)) {
    if (!declared.secret || !table.contains(name)) continue;
    const auto url = url_parts(text_of(table[name]));
    table[name] = {json::encode(url ? fmt::format("{}{}/{}", url->at(1), url->at(2), secret_mask)
                                    : std::string{secret_mask})};
  }
  return table;
}

}  // namespace drudge
