#include "agents/acp/policy.hpp"

#include <glob.h>

#include <algorithm>
#include <memory>

#include "common/shell.hpp"
#include "common/text.hpp"

namespace drudge::acp {
using namespace common;
using namespace sdk;
namespace {

constexpr int most_links = 40;
constexpr std::size_t most_places = 32;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Follows every link, also one that leads to nothing yet. Empty for a loop.
fs::path follow(fs::path from, const fs::path& path, int& links) {
  for (const fs::path& part : path) {
    if (part.empty() || part == ".") continue;
    const fs::path next = part == ".." ? from.parent_path() : from / part;
    std::error_code no_link;
    const fs::path target = fs::read_symlink(next, no_link);
    from = no_link || ++links > most_links ? next : follow(from, target, links);
  }
  return links > most_links ? fs::path{} : from;
}

fs::path resolved(const fs::path& path) {
  int links = 0;
  return follow({}, path, links);
}

// The word as a path from `place`, and the files that it matches.
std::vector<fs::path> meanings(const Word& word, const fs::path& place) {
  std::vector<fs::path> paths{place / word.text};
  if (!word.is_pattern) return paths;
  std::string literal;
  for (const char letter : place.native()) {
    if (is_one_of(letter, "*?[\\")) literal += '\\';
    literal += letter;
  }
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner{&found, globfree};
  if (glob((fs::path{literal} / word.text).c_str(), GLOB_NOSORT, nullptr, &found) == 0)
    paths.insert(paths.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
  return paths;
}

// Any argument may be a path, and so may the value in --name=VALUE or in -abcVALUE.
std::vector<Word> possible_paths(const Word& word) {
  std::vector<Word> paths{word, {std::string{after(word.text, "=")}}};
  const std::string& text = word.text;
  for (std::size_t at = 1; text.starts_with('-') && std::isalpha(static_cast<unsigned char>(text[at])) != 0;
       ++at)
    paths.push_back({text.substr(at + 1)});
  return paths;
}

// The script of `sh -c SCRIPT` too. Empty for any other list of words.
std::string_view script_of(View command) {
  const Array& words = command.items();
  const bool is_shell =
      words.size() == 3 && is_among(View{words[1]}.text(), {"-c", "-lc"}) &&
      is_among(View{words[0]}.text(), {"sh", "bash", "zsh", "/bin/sh", "/bin/bash", "/bin/zsh", "/usr/bin/sh",
                                       "/usr/bin/bash", "/usr/bin/zsh"});
  return is_shell ? View{words[2]}.text() : command.text();
}

}  // namespace

void ToolUse::add(View update) {
  const auto add_path = [&](View path) {
    if (!path.text().empty()) paths.emplace(path.text());
  };
  const View input = update["rawInput"];
  if (update["kind"]) kind = update["kind"].text();
  if (input["command"]) command = input["command"].copy();
  // The protocol leaves a tool's input to the agent. These are the usual names.
  for (const char* key : {"cwd", "workdir"}) {
    if (input[key]) directory = input[key].text();
  }
  for (const char* key : {"path", "file_path", "filePath", "source", "destination"}) add_path(input[key]);
  for (const char* key : {"locations", "content"}) {
    for (const View item : update[key].items()) add_path(item["path"]);
  }
}

Policy::Policy(View request)
    : access_{access_of(request)}, workspace_{resolved(request["workspace"].text())} {
  if (access_ != Access::edit) return;
  for (const View script : request["allowed_commands"].items()) {
    allowed_scripts_.emplace_back(trim(script.text()));
    for (const SimpleCommand& part : simple_commands(script.text())) {
      if (const auto plain = plain_commands(part.text)) allowed_.push_back(plain->front());
    }
  }
}

std::string Policy::objection(const ToolUse& use) const {
  if (allows_all()) return {};
  for (const std::string& path : use.paths) {
    if (path.starts_with('~')) return path + " is outside the workspace";
    if (std::string why = judge_path({path}, {workspace_}); !why.empty()) return why;
  }
  if (use.kind == "execute") return judge_script(use);
  if (use.kind == "search") return {};
  if (!is_among(use.kind, {"read", "edit", "delete", "move"}))
    return "a tool of the kind \"" + use.kind + "\" needs full permissions";
  if (use.kind != "read" && access_ == Access::read_only) return "this Session only reads";
  return use.paths.empty() ? "it does not say which file" : "";
}

std::string Policy::judge_script(const ToolUse& use) const {
  if (std::string why = judge_path({use.directory}, {workspace_}); !why.empty()) return why;
  Places places{resolved(workspace_ / use.directory)};
  const std::string_view script = script_of(use.command);
  if (script.empty()) {
    Command command;
    for (const std::string& word : View{use.command}.texts()) command.words.push_back({word});
    return command.words.empty() ? "it does not say which command" : judge_command(command, places);
  }
  const auto commands = plain_commands(script);
  if (!commands) {
    if (std::ranges::count(allowed_scripts_, trim(script)) > 0) return {};
    return "only plain commands are allowed, with no $, `, ~, &>, brackets, comment or here-document";
  }
  for (const Command& command : *commands) {
    if (std::string why = judge_command(command, places); !why.empty()) return why;
  }
  return {};
}

std::string Policy::judge_command(const Command& command, Places& places) const {
  for (const Word& file : command.writes) {
    if (file.text == "/dev/null") continue;
    if (access_ == Access::read_only) return "this Session only reads";
    if (std::string why = judge_path(file, places); !why.empty()) return why;
  }
  for (const Word& file : command.reads) {
    if (file.text == "/dev/null") continue;
    if (std::string why = judge_path(file, places); !why.empty()) return why;
  }
  const std::vector<Word>& words = command.words;
  if (words.empty()) return {};
  const std::string& program = words.front().text;
  if (program == "cd") return words.size() == 2 ? enter(words[1], places) : "cd needs one directory";
  if (program == "git") return judge_git(words, places);
  if (is_among(program, {"echo", "pwd", "true"})) return {};
  if (const std::size_t length = allowed_length(words); length > 0)
    return judge_arguments(words, length, places);
  const bool is_known = is_among(program, {"cat", "grep", "head", "ls", "tail", "wc"}) ||
                        (access_ == Access::edit && is_among(program, {"cp", "mkdir", "mv", "rm", "touch"}));
  return is_known ? judge_arguments(words, 1, places) : program + " is not among the allowed commands";
}

std::string Policy::judge_git(std::vector<Word> words, Places places) const {
  const std::vector<Word> given = words;
  words.erase(words.begin());
  while (words.size() > 1 && is_among(words[0].text, {"--no-pager", "-C"})) {
    const bool moves = words[0].text == "-C";
    if (std::string why = moves ? enter(words[1], places) : ""; !why.empty()) return why;
    words.erase(words.begin(), words.begin() + (moves ? 2 : 1));
  }
  const std::string verb = words.empty() ? "" : words.front().text;
  const auto has = [&](auto test) { return std::ranges::any_of(words, test, &Word::text); };
  const bool reads = is_among(verb, {"blame", "cat-file", "diff", "log", "ls-files", "ls-tree", "merge-base",
                                     "rev-list", "rev-parse", "show", "status"});
  const bool edits =
      is_among(verb, {"add", "apply", "branch", "checkout", "cherry-pick", "clean", "commit", "merge", "mv",
                      "rebase", "reset", "restore", "revert", "rm", "stash", "switch"});
  if (!reads && (!edits || access_ != Access::edit)) {
    if (has([](std::string_view word) { return word == "push"; })) return "git push is not allowed";
    const std::size_t length = allowed_length(given);
    return length > 0 ? judge_arguments(given, length, places)
                      : "git " + verb + " is not among the allowed commands";
  }
  // git takes any start of an option's name.
  if (access_ == Access::read_only && has([](std::string_view word) { return word.starts_with("--out"); }))
    return "this Session only reads";
  const auto runs_commands = [](std::string_view word) {
    return word.starts_with("--") ? word.starts_with("--ex") : word.starts_with('-') && contains(word, "x");
  };
  if (verb == "rebase" && has(runs_commands)) return "git rebase may not run commands";
  return judge_arguments(words, 1, places);
}

std::string Policy::judge_arguments(const std::vector<Word>& words, std::size_t first,
                                    const Places& places) const {
  for (std::size_t at = first; at < words.size(); ++at) {
    for (const Word& path : possible_paths(words[at])) {
      if (std::string why = judge_path(path, places); !why.empty()) return why;
    }
  }
  return {};
}

std::string Policy::judge_path(const Word& path, const Places& places) const {
  for (const fs::path& place : places) {
    for (const fs::path& meant : meanings(path, place)) {
      // A shell's `cd`, and many tools, take `..` by name, where the kernel takes it after a link.
      if (!is_within(resolved(meant), workspace_) ||
          !is_within(resolved(meant.lexically_normal()), workspace_))
        return path.text + " is outside the workspace";
    }
  }
  return {};
}

std::string Policy::enter(const Word& directory, Places& places) const {
  if (directory.is_pattern || directory.text.starts_with('-') || places.size() > most_places)
    return "it is not clear which directory it would work in";
  std::string why = judge_path(directory, places);
  for (const fs::path& place : Places{places}) {
    const fs::path next = place / directory.text;
    places.insert({resolved(next), next.lexically_normal()});
  }
  return why;
}

std::size_t Policy::allowed_length(const std::vector<Word>& words) const {
  std::size_t longest = 0;
  for (const Command& allowed : allowed_) {
    const auto ends = std::ranges::mismatch(allowed.words, words, {}, &Word::text, &Word::text);
    if (ends.in1 == allowed.words.end()) longest = std::max(longest, allowed.words.size());
  }
  return longest;
}

}  // namespace drudge::acp
