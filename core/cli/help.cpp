#include "cli/help.hpp"

#include <algorithm>

#include "cli/arguments.hpp"

namespace drudge {
namespace {

std::string argument_name(const Parameter& parameter) {
  return upper(parameter.key) + (parameter.type == ParameterType::list ? "..." : "");
}

std::string value_name(const Parameter& parameter) {
  if (parameter.type == ParameterType::flag) return "";
  if (parameter.type == ParameterType::text) return " TEXT";
  return parameter.type != ParameterType::list ? " N" : parameter.commas ? " A,B" : " TEXT";
}

// Help is never cut short, as a table's last cell would be.
void render_pairs(Page& page, const std::vector<std::pair<std::string, std::string>>& pairs) {
  std::size_t width = 0;
  for (const auto& pair : pairs) width = std::max(width, pair.first.size());
  for (const auto& [name, help] : pairs)
    page.line({{fmt::format("  {:{}} ", name, width), Tone::active}, help});
}

Strings names_in(const std::string& group) {
  Strings names;
  for (const Command& command : all_commands()) {
    if (group.empty() || command.name.starts_with(group + " ")) names.push_back(command.name);
  }
  return names;
}

}  // namespace

const std::vector<GlobalOption>& global_options() {
  static const std::vector<GlobalOption> options{
      {"-C", "DIR", "Work as if started in DIR"},
      {"--project", "NAME", "Work in a registered project"},
      {"--db", "PATH", "Use this ledger"},
      {"--format", "json|text", "Text on a terminal and JSON elsewhere by default"},
      {"--json", "", "The same as --format json"},
      {"--text", "", "The same as --format text"},
      {"--compact", "", "JSON on one line"},
      {"--help", "", "With a command, show its options"},
      {"--version", "", "Show drudge's version"}};
  return options;
}

std::vector<const Command*> commands_in_order(const std::string& group) {
  Strings groups{""};
  const auto group_of = [](const std::string& name) {
    return contains(name, " ") ? name.substr(0, name.find(' ')) : "";
  };
  for (const std::string& name : names_in(group)) {
    if (!contains(groups, group_of(name))) groups.push_back(group_of(name));
  }
  std::vector<const Command*> commands;
  for (const std::string& each : groups) {
    for (const std::string& name : names_in(group)) {
      if (group_of(name) == each) commands.push_back(find_command(name));
    }
  }
  return commands;
}

std::string usage_line(const Command& command) {
  std::string usage = "drudge " + command.name;
  for (const Parameter& parameter : command.parameters) {
    if (parameter.form == Form::argument) usage += " " + argument_name(parameter);
    if (parameter.form == Form::optional_argument) usage += fmt::format(" [{}]", argument_name(parameter));
    if (parameter.form == Form::required_option)
      usage += " " + option_name(parameter) + value_name(parameter);
  }
  return usage +
         (std::ranges::count(command.parameters, Form::option, &Parameter::form) > 0 ? " [options]" : "");
}

std::vector<std::pair<std::string, std::string>> parameter_help(const Command& command) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const Parameter& parameter : command.parameters) {
    const std::string options = join(option_names(parameter), ", ") + value_name(parameter);
    if (is_argument(parameter) && parameter.file_only)
      pairs.emplace_back(argument_name(parameter), parameter.help + ", in a file; - is stdin");
    if (!parameter.file_only)
      pairs.emplace_back(is_argument(parameter) ? argument_name(parameter) : options, parameter.help);
    if (!parameter.file_option.empty()) {
      pairs.emplace_back(parameter.file_option + " PATH",
                         parameter.file_only ? parameter.help : "The same, from a file; - is stdin");
    }
  }
  return pairs;
}

void render_overview(Page& page, const std::string& group) {
  if (names_in(group).empty()) throw unknown_command(group);
  if (group.empty()) {
    page.line("drudge turns tasks into merged changes by driving coding agents.");
    page.section("Start with",
                 "drudge init --verify \"make test\"\ndrudge run \"Fix the failing date parser\"\n"
                 "drudge task diff T-1\ndrudge task decide T-1 accept");
  }
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const Command* command : commands_in_order(group)) pairs.emplace_back(command->name, command->help);
  page.section("Commands");
  render_pairs(page, pairs);
  page.section("Options, before or after any command");
  pairs.clear();
  for (const GlobalOption& option : global_options()) pairs.emplace_back(option.written(), option.help);
  render_pairs(page, pairs);
}

void render_usage(Page& page, const Command& command) {
  const auto pairs = parameter_help(command);
  page.line(command.help + ".");
  page.section("Usage", usage_line(command));
  if (!pairs.empty()) page.section("Parameters");
  render_pairs(page, pairs);
}

Invalid unknown_command(const std::string& words) {
  if (words.empty()) return Invalid{"no command was given", Hint{"run: drudge --help"}};
  if (words == "start")
    return Invalid{"start needs to know what",
                   Hint{"run drudge task run ID; the daemon has its own: drudge daemon start"}};
  if (const Strings names = names_in(words); !names.empty()) {
    return Invalid{fmt::format("{} needs a further word", words), Hint{"choose among: " + join(names, ", ")}};
  }
  const auto close =
      find_command("task " + words) != nullptr ? "task " + words : nearest(words, names_in(""));
  return Invalid{
      fmt::format("there is no command \"{}\"", clip(words, 80)),
      Hint{close ? fmt::format("did you mean {}? See: drudge --help", *close) : "run: drudge --help"}};
}

}  // namespace drudge
