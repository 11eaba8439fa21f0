// What the harnesses of agent CLIs share in building a command.
#pragma once

#include <drudge/harness.hpp>
#include <initializer_list>

// The options of each such harness.
#define DRUDGE_CLI_OPTIONS(PROGRAM)                                                                     \
  R"({"program": {"type": "text", "default": ")" PROGRAM R"(", "help": "The program's name or path"},)" \
  R"("model": {"type": "text", "default": "", "help": "The model, if not the program's own default"},)" \
  R"("args": {"type": "list", "default": [], "help": "Further arguments for the program"},)"            \
  R"("retry_seconds": {"type": "integer", "default": 120,)"                                             \
  R"(  "help": "How long the program may wait to retry a refused request; 0 is no limit"}})"

namespace drudge::common {

enum class Access { read_only, edit, full };
Access access_of(sdk::View request);

// The program of a `start` or `attach` request, and its arguments.
class CommandLine {
 public:
  explicit CommandLine(sdk::View request);

  void add(std::initializer_list<std::string_view> words);
  // Adds the options `model` and `args`. Fails if `args` holds one of the flags that the harness relies on.
  void add_options(std::initializer_list<std::string_view> reserved);
  // The call's reply.
  sdk::Object reply(const sdk::Object& env = {}) const { return {{"argv", argv_}, {"env", env}}; }
  // The same, for a command that a shell script precedes. The script has `value` as $0, and the command as
  // $@.
  sdk::Object reply_after(const std::string& script, std::string_view value) const;

 private:
  sdk::View request_;
  sdk::Array argv_;
};

// On stdin, where a prompt of any length fits and no other user can read it.
void send_prompt(sdk::Call& call, sdk::View request);

sdk::Array list(std::initializer_list<std::string_view> texts);

}  // namespace drudge::common
