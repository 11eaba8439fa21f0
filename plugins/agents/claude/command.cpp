#include "agents/claude/command.hpp"

#include "common/shell.hpp"
#include "common/text.hpp"

namespace drudge::claude {
using namespace common;
using namespace sdk;
namespace {

// A rule that ends in " *" also matches the command with no arguments.
std::string rule_for(std::string_view command) {
  std::string rule = "Bash(";
  for (const char letter : command) {
    if (is_one_of(letter, "\\()*")) rule += '\\';
    rule += letter;
  }
  return rule + " *)";
}

// As settings, because --allowedTools would split a rule at a comma or a space after a parenthesis.
std::string edit_settings(View request) {
  Array allow = list({"Bash(git *)"});
  for (const View script : request["allowed_commands"].items()) {
    for (const SimpleCommand& part : simple_commands(script.text())) allow.emplace_back(rule_for(part.text));
  }
  const Array deny = list({"Bash(git push *)", "Bash(git -* push)", "Bash(git -* push *)"});
  return boost::json::serialize(Object{{"permissions", Object{{"allow", allow}, {"deny", deny}}}});
}

}  // namespace

Object command(View request) {
  CommandLine line{request};
  // Only the partial messages carry a reply's output tokens before the run ends.
  line.add({"--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages"});
  line.add_options({"--output-format", "--input-format", "--permission-mode", "--settings", "--tools",
                    "--dangerously-skip-permissions", "--resume", "--continue", "--session-id"});
  if (request["resume"]) line.add({"--resume", request["resume"]["id"].text()});
  switch (access_of(request)) {
    case Access::read_only:
      // The user's allow rules would let a shell write, which only a sandbox makes harmless.
      line.add({"--permission-mode", "dontAsk", "--tools",
                request["isolated"].flag() ? "Bash,Read,Glob,Grep" : "Read,Glob,Grep"});
      // The work that it reads must not bring hooks, servers or instructions along.
      line.add({"--setting-sources", "user", "--strict-mcp-config"});
      break;
    case Access::edit:
      line.add({"--permission-mode", "acceptEdits", "--settings", edit_settings(request)});
      break;
    case Access::full:
      // A list of tools, because claude refuses to skip its permissions for root.
      line.add({"--permission-mode", "dontAsk", "--allowedTools",
                "Bash,Read,Edit,Write,Glob,Grep,NotebookEdit,WebFetch,WebSearch,Task,Skill,Monitor"});
      break;
  }
  if (!request["isolated"].flag()) return line.reply();
  // These would show as refused hosts, or lead to the user's other accounts.
  return line.reply({{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"},
                     {"DISABLE_AUTOUPDATER", "1"},
                     {"ENABLE_CLAUDEAI_MCP_SERVERS", "false"}});
}

}  // namespace drudge::claude
