#include "cli/completion.hpp"

#include <algorithm>

#include "cli/arguments.hpp"
#include "cli/help.hpp"
#include "cli/offers.hpp"
#include "commands/define.hpp"

namespace drudge {
namespace embedded {
std::string_view bash_completion();
std::string_view zsh_completion();
std::string_view fish_completion();
}  // namespace embedded

namespace {

// The next word of each command whose name starts with `words`.
Offers next_words(const std::string& words) {
  const std::string lead = words.empty() ? "" : words + " ";
  Offers offers;
  std::map<std::string, Strings> groups;
  for (const Command& command : all_commands()) {
    if (!command.name.starts_with(lead)) continue;
    const Strings rest = split(command.name.substr(lead.size()), ' ');
    if (rest.size() == 1) offers[rest[0]] = command.help;
    if (rest.size() > 1) groups[rest[0]].push_back(rest[1]);
  }
  for (const auto& [group, members] : groups) offers.try_emplace(group, list_some(members, 5));
  return offers;
}

Offers options_of(const std::vector<Parameter>& parameters) {
  Offers offers;
  for (const Parameter& parameter : parameters) {
    for (const std::string& name : option_names(parameter)) offers[name] = parameter.help;
    if (!parameter.file_option.empty()) offers[parameter.file_option] = parameter.help + ", from a file";
  }
  for (const GlobalOption& option : global_options()) offers.try_emplace(option.name, option.help);
  return offers;
}

// The arguments that the next word may be. After a list has begun, it may be a further item or what follows.
std::vector<const Parameter*> next_arguments(const std::vector<Parameter>& parameters, const Strings& rest) {
  std::size_t given = 0;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    if (!rest[at].starts_with('-')) ++given;
    if (valued_by(parameters, rest[at]) != nullptr) ++at;
  }
  std::vector<const Parameter*> places;
  std::size_t place = 0;
  for (const Parameter& parameter : parameters) {
    if (!is_argument(parameter)) continue;
    const bool is_open_list = parameter.type == ParameterType::list && place < given;
    if (place == given || is_open_list || (!places.empty() && place < given)) places.push_back(&parameter);
    ++place;
  }
  return places;
}

// Of a value with commas, only the last item is completed.
Offers values_for(Context& context, const Parameter& parameter, const std::string& typed) {
  const std::string earlier = parameter.commas ? typed.substr(0, typed.rfind(',') + 1) : "";
  Offers offers;
  for (const auto& [value, meaning] : values_of_parameter(context, parameter, typed.substr(earlier.size())))
    offers[earlier + value] = meaning;
  return offers;
}

Offers values_of_global(Context& context, const std::string& option) {
  if (option == "-C") return any_folder();
  if (option == "--db") return any_file();
  if (option == "--project") return project_names(context);
  return {{"json", ""}, {"text", ""}};
}

Offers offers_after(Strings words, const std::string& typed) {
  const std::string previous = words.empty() ? "" : words.back();
  const bool awaits_global = std::ranges::any_of(global_options(), [&](const GlobalOption& option) {
    return option.name == previous && !option.value.empty();
  });
  if (awaits_global) words.pop_back();
  GlobalFlags flags;
  const CommandLine line = find_words(words, flags);
  Context context{{.directory = below(fs::current_path(), expand_home(flags.directory)),
                   .ledger = flags.ledger,
                   .project = flags.project}};
  const std::vector<Parameter> parameters =
      line.command != nullptr ? line.command->parameters : std::vector<Parameter>{};

  if (const Parameter* parameter = valued_by(parameters, previous))
    return previous == parameter->file_option ? any_file() : values_for(context, *parameter, typed);
  if (awaits_global) return values_of_global(context, previous);
  if (typed.starts_with('-')) return options_of(parameters);
  Offers offers = line.rest.empty() ? next_words(line.words) : Offers{};
  for (const Parameter* argument : next_arguments(parameters, line.rest))
    offers.merge(values_for(context, *argument, typed));
  return offers;
}

enum class Shell { bash, zsh, fish };
BOOST_DESCRIBE_ENUM(Shell, bash, zsh, fish)

struct ForShell {
  Shell shell{};
};
BOOST_DESCRIBE_STRUCT(ForShell, (), (shell))

Content script(Context&, const ForShell& given) {
  return {std::string{given.shell == Shell::bash  ? embedded::bash_completion()
                      : given.shell == Shell::zsh ? embedded::zsh_completion()
                                                  : embedded::fish_completion()}};
}

}  // namespace

std::string completions(const Strings& words) try {
  if (words.empty()) return "";
  const Offers offers = offers_after({words.begin(), words.end() - 1}, words.back());
  if (offers == any_file() || offers == any_folder()) return offers.begin()->first + "\n";
  std::string text;
  for (const auto& [value, meaning] : offers) {
    if (value.starts_with(words.back()))
      text +=
          fmt::format("{}\t{}\n", value, clip(replace_all(first_line(printable(meaning)), "\t", " "), 100));
  }
  return text;
} catch (const std::exception&) {
  return "";
}

void add_completion(Commands& commands) {
  commands.push_back(
      define({.name = "completion",
              .help = "Print the script that completes commands, options and task ids in a shell",
              .parameters = {{"shell", "bash, zsh or fish", Form::argument}},
              .local_only = true,
              .survives_bad_settings = true},
             script));
}

}  // namespace drudge
