#include "cli/man_page.hpp"

#include "cli/help.hpp"
#include "commands/define.hpp"

namespace drudge {
namespace embedded {
std::string_view man_page();
}

namespace {

// One line of text that roff shows as it is.
std::string roff(std::string_view text) {
  std::string line = replace_all(text, "\\", "\\e");
  for (const auto& [character, escape] :
       {std::pair{"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"~", "\\(ti"}})
    line = replace_all(line, character, escape);
  return "\\&" + line;
}

std::string entry(const std::string& name, const std::string& help) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(name), roff(help));
}

Content man_page(Context&, const NoParameters&) {
  std::string options;
  for (const GlobalOption& option : global_options()) options += entry(option.written(), option.help);
  std::string commands;
  for (const Command* command : commands_in_order("")) {
    commands += entry(usage_line(*command), command->help + ".") + ".RS\n";
    if (!command->aliases.empty()) commands += roff("Also: " + join(command->aliases, ", ")) + "\n";
    for (const auto& [name, help] : parameter_help(*command)) commands += entry(name, help);
    commands += ".RE\n";
  }
  return {fill_template(embedded::man_page(),
                        {{"version", DRUDGE_VERSION}, {"options", options}, {"commands", commands}})};
}

}  // namespace

void add_man_page(Commands& commands) {
  commands.push_back(define({.name = "man",
                             .help = "Print the man page; to read it: drudge man | man -l -",
                             .local_only = true,
                             .survives_bad_settings = true},
                            man_page));
}

}  // namespace drudge
