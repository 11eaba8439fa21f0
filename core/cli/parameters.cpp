#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/arguments.hpp"

namespace drudge {
namespace {

Hint usage_of(const Command& command) { return {fmt::format("run: drudge {} --help", command.name)}; }

json::Value value_of(const Parameter& parameter, const Strings& texts) {
  const auto checked = [&](const std::string& text) { return saved_text(text, "the " + parameter.key); };
  if (parameter.type != ParameterType::list) return typed_value(parameter.type, checked(texts.back()));
  json::Array items;
  for (const std::string& text : texts) {
    for (const std::string& item : parameter.commas ? split(text, ',') : Strings{text})
      items.emplace_back(checked(item));
  }
  return items;
}

std::string read_named_file(const std::string& name, const fs::path& directory, std::size_t limit) {
  return name == "-" ? saved_text(read_all(Fd{dup(STDIN_FILENO)}, "stdin", limit), "stdin")
                     : read_text_file(directory / name, limit);
}

[[noreturn]] void refuse_option(const Command& command, const std::string& option) {
  Strings known;
  for (const Parameter& parameter : command.parameters) {
    for (const std::string& name : option_names(parameter)) known.push_back(name);
    if (!parameter.file_option.empty()) known.push_back(parameter.file_option);
  }
  const auto close = nearest(option.substr(0, option.find('=')), known);
  throw Invalid{fmt::format("{} has no option {}", command.name, clip(option, 80)),
                close ? Hint{fmt::format("did you mean {}?", *close)} : usage_of(command)};
}

// A list takes what the arguments after it leave over.
void assign_arguments(const Command& command, const Strings& given, json::Object& values) {
  std::vector<Parameter> places = command.parameters;
  std::erase_if(places, [](const Parameter& parameter) { return !is_argument(parameter); });
  auto next = given.begin();
  for (auto place = places.begin(); place != places.end() && next != given.end(); ++place) {
    const auto count = place->type == ParameterType::list
                           ? std::max<std::ptrdiff_t>(1, (given.end() - next) - (places.end() - place - 1))
                           : 1;
    if (values.contains(place->key)) break;
    values[place->key] = value_of(*place, {next, next + count});
    next += count;
  }
  if (next == given.end()) return;
  throw Invalid{fmt::format("{} does not expect the argument \"{}\"", command.name, clip(*next, 80)),
                Hint{"put text with spaces in quotes, or " + usage_of(command).text}};
}

}  // namespace

json::Object parse_parameters(const Command& command, const Strings& arguments, const fs::path& directory) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const Parameter& parameter : command.parameters) {
    const std::string names = join(option_names(parameter), ",");
    if (parameter.type == ParameterType::flag) {
      app.add_flag(names);
    } else if (!names.empty()) {
      app.add_option(names)->take_all();
    }
    if (!parameter.file_option.empty()) app.add_option(parameter.file_option)->take_all();
  }
  const auto options_end = std::ranges::find(arguments, "--");
  try {
    app.parse(Strings{std::make_reverse_iterator(options_end), arguments.rend()});
  } catch (const CLI::ParseError& error) {
    throw Invalid{fmt::format("{}: {}", command.name, error.what()), usage_of(command)};
  }
  Strings positional = app.remaining();
  for (const std::string& extra : positional) {
    if (extra.size() > 1 && extra.starts_with('-') && !contains(extra.substr(0, extra.find('=')), " "))
      refuse_option(command, extra);
  }
  if (options_end != arguments.end()) positional.insert(positional.end(), options_end + 1, arguments.end());

  json::Object values;
  for (const Parameter& parameter : command.parameters) {
    const Strings names = option_names(parameter);
    if (!names.empty() && app.count(names.front()) > 0)
      values[parameter.key] = value_of(parameter, app.get_option(names.front())->results());
  }
  for (const Parameter& parameter : command.parameters) {
    if (parameter.file_option.empty() || app.count(parameter.file_option) == 0) continue;
    if (values.contains(parameter.key)) {
      throw Invalid{
          fmt::format("{} and {} cannot go together", option_name(parameter), parameter.file_option),
          Hint{"give one of them"}};
    }
    const std::string& file = app.get_option(parameter.file_option)->results().back();
    values[parameter.key] = read_named_file(file, directory, parameter.file_limit);
    if (!parameter.file_name_key.empty() && !values.contains(parameter.file_name_key))
      values[parameter.file_name_key] = file;
  }
  assign_arguments(command, positional, values);
  for (const Parameter& parameter : command.parameters) {
    if (!is_argument(parameter) || !parameter.file_only || !values.contains(parameter.key)) continue;
    const std::string file{values.at(parameter.key).get_string()};
    values[parameter.key] = read_named_file(file, directory, parameter.file_limit);
  }
  return values;
}

}  // namespace drudge
