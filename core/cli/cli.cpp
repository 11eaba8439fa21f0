#include "cli/cli.hpp"

#include "cli/completion.hpp"
#include "cli/help.hpp"
#include "cli/output.hpp"
#include "util/log.hpp"

namespace drudge {
namespace {

void read_log_level() {
  const auto name = variable("DRUDGE_LOG_LEVEL");
  if (!name) return;
  const auto level = parse_enum<LogLevel>(lower(*name) == "warning" ? "warn" : *name);
  if (!level)
    throw Invalid{fmt::format("DRUDGE_LOG_LEVEL is {}", *name),
                  Hint{"set it to one of: " + join(names_of<LogLevel>(), ", ")}};
  set_log_level(*level);
}

fs::path working_directory(const GlobalFlags& flags) {
  fs::path directory = below(fs::current_path(), flags.directory);
  if (!fs::is_directory(directory))
    throw NotFound{fmt::format("there is no directory {}", directory.string()), Hint{"correct -C"}};
  return directory;
}

Reply run_command(const CommandLine& line, const GlobalFlags& flags, Output& output) {
  read_log_level();
  if (line.command == nullptr && line.words.empty() && !line.rest.empty()) {
    throw Invalid{fmt::format("drudge has no option {}", clip(line.rest.front(), 80)),
                  Hint{"run: drudge --help"}};
  }
  if (line.command == nullptr) throw unknown_command(line.words);
  const fs::path directory = working_directory(flags);
  output.on_interrupt("");
  const json::Object parameters = parse_parameters(*line.command, line.rest, directory);
  Context context{
      {.name = user_name(),
       .directory = directory,
       .ledger = flags.ledger,
       .project = flags.project,
       .progress = [&](const Row& row) { output.progress(row, line.command->narrates); },
       .stream = [&](const json::Object& item, const Row& row) { output.stream(item, row); },
       .on_interrupt = [&](const std::string& hint) { output.on_interrupt(hint); },
       .redraw = [&](const json::Object& data, const auto& render) { output.redraw(data, render); }}};
  return line.command->run(context, parameters);
}

}  // namespace

int run_cli(const Strings& arguments) {
  GlobalFlags flags;
  Output output{flags};
  if (!arguments.empty() && arguments.front() == "--complete")
    return output.finish({.content = completions({arguments.begin() + 1, arguments.end()})});
  CommandLine line;
  Reply reply;
  try {
    line = find_words(arguments, flags);
    if (flags.version) {
      output.print([](Page& page) { page.line("drudge " DRUDGE_VERSION); });
      return 0;
    }
    if (flags.help || (arguments.empty() && output.is_text())) {
      output.print([&](Page& page) {
        line.command != nullptr ? render_usage(page, *line.command) : render_overview(page, line.words);
      });
      return 0;
    }
    reply = run_command(line, flags, output);
  } catch (const std::exception& failure) {
    reply = refusal(failure);
    if (line.command != nullptr) reply.data["command"] = line.command->name;
  }
  return output.finish(reply);
}

}  // namespace drudge
