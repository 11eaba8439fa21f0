#include "agents/opencode/command.hpp"

#include "common/shell.hpp"

namespace drudge::opencode {
using namespace common;
using namespace sdk;
namespace {

constexpr std::string_view config_variable = "OPENCODE_CONFIG_CONTENT";
constexpr std::string_view agent_name = "drudge";

// The last rule that matches wins. One that ends in " *" also matches the command with no arguments.
class Rules {
 public:
  void set(std::string_view action, std::initializer_list<std::string_view> patterns) {
    for (const std::string_view pattern : patterns) {
      rules_.stable_erase(pattern);
      rules_[pattern] = action;
    }
  }
  void set(std::string_view name, const Rules& inner) { rules_[name] = inner.rules_; }
  const Object& json() const { return rules_; }

 private:
  Object rules_;
};

Rules shell_rules(View request) {
  Rules rules;
  rules.set("deny", {"*"});
  rules.set("allow", {"cat *", "echo *", "grep *", "head *", "ls *", "pwd", "tail *", "wc *"});
  if (access_of(request) == Access::read_only) {
    rules.set("allow", {"git blame *", "git diff *", "git log *", "git ls-files *", "git rev-parse *",
                        "git show *", "git status *"});
    rules.set("deny", {"*>*", "* --output*"});
    return rules;
  }
  rules.set("allow", {"git *", "cp *", "mkdir *", "mv *", "rm *", "touch *"});
  for (const View script : request["allowed_commands"].items()) {
    for (const SimpleCommand& part : simple_commands(script.text())) rules.set("allow", {part.text + " *"});
  }
  rules.set("deny", {"git push *", "git -* push *"});
  return rules;
}

// A question, which nobody is there to answer, would end the run: so each rule allows or denies.
Rules permissions(View request) {
  Rules rules;
  if (access_of(request) != Access::full) {
    rules.set("deny", {"*", "external_directory"});
    rules.set("allow", {"read", "glob", "grep", "list", "lsp", "skill", "todowrite"});
    rules.set(access_of(request) == Access::edit ? "allow" : "deny", {"edit"});
    rules.set("bash", shell_rules(request));
  }
  // A subagent is not bound by these rules, and what it uses is missing from the stream.
  rules.set("deny", {"task", "question"});
  return rules;
}

// The rules belong to an agent of drudge's own. Global ones would be merged with the user's key by key, in
// the user's order, where an earlier "*" or a later "allow" undoes them.
std::string config(View request) {
  const std::string_view given = request["env"][config_variable].text();
  const Value users = parse(given);
  if (!given.empty() && !users.is_object()) {
    throw Failure{std::string{config_variable} + " is not a JSON object",
                  "write it as plain JSON, with no comments, or unset it"};
  }
  Object settings = View{users}.members();
  Object agents = View{users}["agent"].members();
  agents[agent_name] = Object{{"mode", "primary"}, {"permission", permissions(request).json()}};
  settings["agent"] = agents;
  return boost::json::serialize(settings);
}

}  // namespace

Object command(View request) {
  CommandLine line{request};
  line.add({"run", "--format", "json", "--agent", agent_name});
  // Its log is the only sign of a refused request that it retries.
  line.add({"--print-logs", "--log-level", "ERROR"});
  // opencode trusts $PWD over its real directory.
  line.add({"--dir", request["workspace"].text()});
  if (request["resume"]) {
    line.add({"--session", request["resume"]["id"].text()});
  } else {
    // Without a title it asks the model for one, and does not count that.
    const View task = request["env"]["DRUDGE_TASK_ID"];
    line.add({"--title", task ? "drudge " + std::string{task.text()} : "drudge"});
  }
  if (access_of(request) == Access::full) line.add({"--auto"});
  line.add_options(
      {"--format", "--agent", "--log-level", "--dir", "--session", "-s", "--continue", "-c", "--title"});
  Object env;
  env[config_variable] = config(request);
  // The work that it reads must not bring plugins, servers or instructions along.
  if (access_of(request) == Access::read_only) env["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1";
  if (request["isolated"].flag()) env["OPENCODE_DISABLE_AUTOUPDATE"] = "1";
  return line.reply(env);
}

}  // namespace drudge::opencode
