// From a command line to a command and its parameters.
#pragma once

#include "commands/command.hpp"

namespace drudge {

enum class Format { automatic, json, text };

// The flags that may stand anywhere on the line.
struct GlobalFlags {
  std::string ledger;
  std::string directory;
  std::string project;
  Format format = Format::automatic;
  bool compact = false;
  bool help = false;
  bool version = false;
};

struct CommandLine {
  // The words that name a command or a group, as far as they could be read.
  std::string words;
  // Null when they name none.
  const Command* command = nullptr;
  Strings rest;
};

// Takes the global flags out, and finds the command. `flags` holds what was read even if this throws Invalid.
CommandLine find_words(const Strings& arguments, GlobalFlags& flags);

// Reads the files that the arguments name, relative to `directory`. Throws Invalid.
json::Object parse_parameters(const Command& command, const Strings& arguments, const fs::path& directory);

// "--dry-run" for dry_run.
std::string option_name(const Parameter& parameter);
inline bool is_argument(const Parameter& parameter) {
  return parameter.form == Form::argument || parameter.form == Form::optional_argument;
}
// All the options that give the parameter's value directly.
Strings option_names(const Parameter& parameter);
// The parameter whose value follows this word, or null.
const Parameter* valued_by(const std::vector<Parameter>& parameters, const std::string& word);

}  // namespace drudge
