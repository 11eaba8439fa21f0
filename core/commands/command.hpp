// An operation, as every front sees it. `define` in define.hpp makes one from typed parts.
#pragma once

#include "commands/context.hpp"

namespace drudge {

enum class ParameterType { text, integer, number, flag, list };

// Text from a command line as a value of the type. What does not fit stays text, for the reader to refuse by
// name.
json::Value typed_value(ParameterType type, const std::string& text);

// How a parameter is written on a command line.
enum class Form { option, required_option, argument, optional_argument };

struct Parameter {
  // The member of the command's parameters. Its option is the same, with dashes for underscores.
  std::string key;
  std::string help;
  Form form = Form::option;
  // Further options that mean the same, such as "-f" or "--blocked-by".
  Strings aliases;
  // One value of a list may hold several, separated by commas.
  bool commas = false;
  // The CLI reads the value from the file that this option names, or from stdin for "-".
  std::string file_option;
  std::size_t file_limit = 0;
  // The parameter that gets the file's name, if any.
  std::string file_name_key;
  // There is no option for the value itself.
  bool file_only = false;
  ParameterType type = ParameterType::text;
  // Its only values, when it has few.
  Strings choices;
  Right needs = Right::none;
  // With this flag the command goes on until it is interrupted.
  bool endless = false;

  bool is_required() const { return form == Form::required_option || form == Form::argument; }
};

enum class Effects { reads, writes };

struct Spec {
  // Such as "task add".
  std::string name;
  std::string help;
  Effects effects = Effects::reads;
  std::vector<Parameter> parameters;
  Strings aliases;
  // It works on this machine's files or terminal, so only the CLI offers it.
  bool local_only = false;
  // It must work while a settings file is broken, and reads the settings itself if it needs them.
  bool survives_bad_settings = false;
  // Its progress is its text.
  bool narrates = false;
  // It is about the settings files, so the last good settings never stand in for them.
  bool needs_sound_settings = false;
  // It ends, removes or merges something.
  bool destructive = false;
  // It sets an agent to work now.
  bool starts_work = false;
  Right needs = Right::none;
};

// A result that is content, such as a diff: a front prints it as it is, in any format.
struct Content {
  std::string content;
};
BOOST_DESCRIBE_STRUCT(Content, (), (content))

struct Reply {
  json::Object data;
  std::function<void(Page&)> render;
  int exit_code = 0;
  std::optional<std::string> content;
};

struct Command : Spec {
  std::function<Reply(Context&, const json::Object&)> handle;

  // Checks the settings and the required parameters, then runs the handler.
  Reply run(Context& context, const json::Object& given) const;
};

using Commands = std::vector<Command>;

// Every operation, in the order in which help lists them.
const Commands& all_commands();
// For the fronts' own commands, before any is run.
void add_commands(void (*group)(Commands&));
// By its name or an alias; null when there is none.
const Command* find_command(std::string_view name);

// The keys of a refusal, and its exit code.
Reply refusal(const std::exception& failure);

}  // namespace drudge
