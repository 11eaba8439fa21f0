// Runs the git program in one directory. No call prompts, runs a hook or waits for ever.
#pragma once

#include "model/ids.hpp"
#include "util/process.hpp"

namespace drudge {

// Adds git settings to an environment, after those that it holds already.
void add_git_setting(Environment& env, const std::string& key, const std::string& value);

// Throws OutsideFailure unless the text is an object's full name. What comes from a sandbox may be anything.
Commit checked_commit(std::string_view text);

class Git {
 public:
  // Turns a command into the one that runs it in a sandbox.
  using Wrap = std::function<Program(const Program&)>;

  // `directory` is the top of a work tree. git never looks above it, since a workspace lies inside the user's
  // own checkout.
  explicit Git(fs::path directory, Wrap wrap = {});
  // For a sandbox, which gets none of this process's variables but for the user's name.
  static Git isolated(fs::path directory, Wrap wrap);

  const fs::path& directory() const { return directory_; }
  Git in(const fs::path& relative) const;
  Git with(const Environment& variables) const;
  Git with_setting(const std::string& key, const std::string& value) const;
  Git within(Duration limit) const;

  Program program(const Strings& arguments) const;
  // A shell script of git commands, which saves entering a sandbox for each.
  Finished attempt_script(const std::string& script, const Strings& arguments) const;
  Finished attempt(const Strings& arguments, std::string_view input = {}) const;
  // The output without its last line break. Throws OutsideFailure, with git's own words.
  std::string run(const Strings& arguments, std::string_view input = {}) const;
  // For commands whose output is separated by NUL.
  Strings fields(const Strings& arguments) const { return split(run(arguments), '\0'); }
  // For commands that answer by exiting 0 or 1.
  bool test(const Strings& arguments) const;

  // Empty when there is no such commit.
  Commit resolve(const std::string& revision) const;
  Commit tip(const std::string& branch) const { return resolve("refs/heads/" + branch); }
  bool is_ancestor(const Commit& older, const Commit& newer) const;

  [[noreturn]] void fail(const Strings& arguments, const Finished& finished) const;

 private:
  Git(fs::path directory, Wrap wrap, Environment inherited);
  Program wrapped(Strings argv, const Strings& arguments) const;

  fs::path directory_;
  Wrap wrap_;
  Environment env_;
  Duration limit_ = 10min;
};

// A name for this process, which its git commands carry in this variable.
constexpr const char* git_caller_variable = "DRUDGE_GIT_CALLER";
const std::string& git_caller();
// Waits a while for the git commands of a process that has died.
void wait_for_git_of(const std::string& caller);

// The top of the work tree that holds `directory`.
std::optional<fs::path> find_repository(const fs::path& directory);
// "2.39.5"; throws OutsideFailure when git is missing.
std::string git_version();

}  // namespace drudge
