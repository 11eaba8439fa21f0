#include <algorithm>

#include "cli/arguments.hpp"

namespace drudge {
namespace {

bool takes_value(const Command* command, const std::string& option) {
  return command != nullptr && valued_by(command->parameters, option) != nullptr;
}

bool is_group(const std::string& words) {
  return std::ranges::any_of(all_commands(),
                             [&](const Command& command) { return command.name.starts_with(words + " "); });
}

class Scanner {
 public:
  Scanner(const Strings& arguments, GlobalFlags& flags) : arguments_{arguments}, flags_{flags} {}

  CommandLine scan() {
    for (; at_ < arguments_.size() && arguments_[at_] != "--"; ++at_) {
      const std::string& argument = arguments_[at_];
      if (take_global(argument)) continue;
      if (line_.command == nullptr && !argument.starts_with('-') &&
          (line_.words.empty() || is_group(line_.words))) {
        take_word(argument);
        continue;
      }
      // CLI11 would read the next argument as the value of "--option=".
      const bool is_emptied =
          argument.ends_with('=') && takes_value(line_.command, argument.substr(0, argument.size() - 1));
      line_.rest.push_back(is_emptied ? argument.substr(0, argument.size() - 1) : argument);
      if (is_emptied) line_.rest.emplace_back();
      if (takes_value(line_.command, argument) && at_ + 1 < arguments_.size())
        line_.rest.push_back(arguments_[++at_]);
    }
    pass_on_format();
    line_.rest.insert(line_.rest.end(), arguments_.begin() + static_cast<std::ptrdiff_t>(at_),
                      arguments_.end());
    if (!problem_.empty()) throw Invalid{problem_, Hint{"run: drudge --help"}};
    return line_;
  }

 private:
  void take_word(const std::string& word) {
    if (line_.words.empty() && word == "help") {
      flags_.help = true;
      return;
    }
    line_.words += (line_.words.empty() ? "" : " ") + word;
    // A command such as `cost` may also be the first word of another.
    const bool goes_on =
        at_ + 1 < arguments_.size() && find_command(line_.words + " " + arguments_[at_ + 1]) != nullptr;
    if (!goes_on) line_.command = find_command(line_.words);
  }

  bool take_value(const std::string& argument, const std::string& option, std::string& value) {
    if (argument != option && !argument.starts_with(option + "=")) return false;
    value = argument != option            ? argument.substr(option.size() + 1)
            : at_ + 1 < arguments_.size() ? arguments_[++at_]
                                          : "";
    if (value.empty()) problem_ = option + " needs a value";
    return true;
  }

  // A command whose content comes in formats of its own has that parameter, and its default stands for text.
  void pass_on_format() {
    const std::string format = lower(format_);
    if (format == "json" || format == "text") flags_.format = format == "json" ? Format::json : Format::text;
    if (format.empty() || format == "text") return;
    if (takes_value(line_.command, "--format")) {
      line_.rest.insert(line_.rest.begin(), {"--format", format_});
    } else if (format != "json") {
      problem_ = fmt::format("--format must be json or text, not \"{}\"", format_);
    }
  }

  bool take_global(const std::string& argument) {
    if (take_value(argument, "--format", format_)) return true;
    if (argument == "--json" || (argument == "--text" && !takes_value(line_.command, argument))) {
      format_ = argument.substr(2);
    } else if (argument == "--compact") {
      flags_.compact = true;
    } else if (argument == "--help" || argument == "-h") {
      flags_.help = true;
    } else if (argument == "--version") {
      flags_.version = true;
    } else {
      return take_value(argument, "--db", flags_.ledger) || take_value(argument, "-C", flags_.directory) ||
             take_value(argument, "--project", flags_.project);
    }
    return true;
  }

  const Strings& arguments_;
  GlobalFlags& flags_;
  std::size_t at_ = 0;
  CommandLine line_;
  std::string format_;
  std::string problem_;
};

}  // namespace

std::string option_name(const Parameter& parameter) { return "--" + replace_all(parameter.key, "_", "-"); }

const Parameter* valued_by(const std::vector<Parameter>& parameters, const std::string& word) {
  const auto found = std::ranges::find_if(parameters, [&](const Parameter& parameter) {
    return (!word.empty() && word == parameter.file_option) ||
           (parameter.type != ParameterType::flag && contains(option_names(parameter), word));
  });
  return found == parameters.end() ? nullptr : &*found;
}

Strings option_names(const Parameter& parameter) {
  Strings names = parameter.aliases;
  if (!is_argument(parameter) && !parameter.file_only) names.insert(names.begin(), option_name(parameter));
  return names;
}

CommandLine find_words(const Strings& arguments, GlobalFlags& flags) {
  return Scanner{arguments, flags}.scan();
}

}  // namespace drudge
