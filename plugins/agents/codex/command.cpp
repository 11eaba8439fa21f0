#include "agents/codex/command.hpp"

#include <algorithm>
#include <array>

#include "common/machine.hpp"
#include "common/shell.hpp"

namespace drudge::codex {
using namespace common;
using namespace sdk;
namespace fs = std::filesystem;
namespace {

constexpr std::string_view rules_name = "drudge.rules";
constexpr std::string_view ignore_rules = "/drudge.rules\n/.gitignore\n";

// A text or a list in JSON is also one in TOML and in Starlark, the language of rules.
template <class T>
std::string literal(const T& value) {
  return boost::json::serialize(Value(value));
}

std::string rule(const Array& pattern, std::string_view decision) {
  return "prefix_rule(pattern=" + literal(pattern) + ", decision=" + literal(decision) + ")\n";
}

std::string rules_for(View request) {
  std::string rules = rule(list({"git", "push"}), "forbidden");
  for (const View script : request["allowed_commands"].items()) {
    for (const SimpleCommand& part : simple_commands(script.text())) {
      rules += rule(Array(part.words.begin(), part.words.end()), "allow");
    }
    // codex does not take apart a script with a variable or a redirection: it judges the shell's arguments.
    rules += rule({list({"bash", "zsh", "sh"}), list({"-lc", "-c"}), script.text()}, "allow");
  }
  return rules;
}

fs::path rules_folder(View request) { return fs::path{request["workspace"].text()} / ".codex" / "rules"; }

// By a file, or by a link, through which the rules would land outside the workspace.
bool is_obstructed(const fs::path& folder) {
  return std::ranges::any_of(std::array{folder.parent_path(), folder}, [](const fs::path& path) {
    std::error_code missing;
    const fs::file_status status = fs::symlink_status(path, missing);
    return fs::exists(status) && !fs::is_directory(status);
  });
}

bool holds(const fs::path& path, std::string_view text) {
  std::error_code error;
  return fs::file_size(path, error) == text.size() && read_file(path) == text;
}

// Leaves the folders where the project has files of its own in them.
void clear(const fs::path& folder) {
  std::error_code ignored;
  if (is_obstructed(folder) || !fs::remove(folder / rules_name, ignored)) return;
  if (holds(folder / ".gitignore", ignore_rules)) fs::remove(folder / ".gitignore", ignored);
  if (fs::remove(folder, ignored)) fs::remove(folder.parent_path(), ignored);
}

void add_edit_sandbox(CommandLine& line, View request) {
  line.add({"--sandbox", "workspace-write", "-c", "sandbox_workspace_write.network_access=false"});
  for (const View directory : request["git_dirs"].items()) line.add({"--add-dir", directory.text()});
  // codex reads the rules of a trusted workspace only. Its own --trust would save that in the user's
  // settings.
  line.add({"-c", "projects={" + literal(request["workspace"].text()) + R"(={trust_level="trusted"}})"});
}

}  // namespace

Object command(View request) {
  CommandLine line{request};
  // Without --cd, a resumed conversation works in the directory where it began.
  line.add({"exec", "--json", "--skip-git-repo-check", "--cd", request["workspace"].text()});
  for (const std::string_view setting : {
           R"(approval_policy="never")",
           // drudge has already chosen the variables.
           R"(shell_environment_policy.inherit="all")",
           "shell_environment_policy.ignore_default_excludes=true",
           // What a subagent uses is missing from the conversation's figures.
           "agents.enabled=false",
           "features.unbounded_connection_retries=false",
       }) {
    line.add({"-c", setting});
  }
  // codex's own sandbox cannot start inside another. What a reading agent changes is discarded in any case.
  const bool is_isolated = request["isolated"].flag();
  if (is_isolated && access_of(request) == Access::edit) {
    throw Failure{"cannot limit codex to edits inside a sandbox", R"(set agent.permissions = "auto")"};
  }
  if (is_isolated) {
    // These would show as refused hosts, or lead to the user's other accounts.
    for (const std::string_view setting : {"check_for_update_on_startup=false", "analytics.enabled=false",
                                           "features.plugins=false", "features.apps=false"})
      line.add({"-c", setting});
  }
  // The work that it reads must not instruct it.
  if (access_of(request) == Access::read_only) line.add({"-c", "project_doc_max_bytes=0"});
  switch (is_isolated ? Access::full : access_of(request)) {
    case Access::read_only: line.add({"--sandbox", "read-only", "--ignore-rules"}); break;
    case Access::edit: add_edit_sandbox(line, request); break;
    case Access::full: line.add({"--dangerously-bypass-approvals-and-sandbox"}); break;
  }
  line.add_options({"--sandbox", "-s", "--cd", "-C", "--dangerously-bypass-approvals-and-sandbox",
                    "--ephemeral", "--ignore-rules", "--trust", "--worktree"});
  if (request["resume"]) line.add({"resume", request["resume"]["id"].text()});
  line.add({"-"});
  return line.reply();
}

RulesFile::RulesFile(View request) : folder_{rules_folder(request)} {
  if (is_obstructed(folder_)) {
    throw Failure{"cannot write rules to " + folder_.string() + ": a file or a link is in the way",
                  R"(make .codex/rules a plain directory, or set agent.permissions = "full")"};
  }
  fs::create_directories(folder_);
  fs::remove(folder_ / rules_name);
  if (!fs::exists(fs::symlink_status(folder_ / ".gitignore")))
    write_file(folder_ / ".gitignore", ignore_rules);
  write_file(folder_ / rules_name, rules_for(request));
}

RulesFile::~RulesFile() { clear(folder_); }

void remove_rules(View request) { clear(rules_folder(request)); }

}  // namespace drudge::codex
