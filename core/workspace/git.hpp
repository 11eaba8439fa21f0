// Runs the git program in one directory. No call prompts, runs a hook or waits for ever.
#pragma once

#include "model/ids.hpp"
#include "util/process.hpp"

namespace drudge {

// Adds git settings to an environment, after those that it holds already.
void add_git_setting(Environment& env, const std::string& key, const std::string& value);

class Git {
 public:
  // Turns a command into the one that runs it in a sandbox.
  using Wrap = std::function<Program(const Program&)>;

  // `directory` is the top of a work tree. git never looks above it, since a workspace lies inside the user's
  // own checkout.
  explicit Git(fs::path directory, Wrap wrap = {});

  const fs::path& directory() const { return directory_; }
  Git in(const fs::path& relative) const { return Git{below(directory_, relative), wrap_}; }
  Git with(const Environment& variables) const;
  Git with_setting(const std::string& key, const std::string& value) const;
  Git within(Duration limit) const;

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
  fs::path directory_;
  Wrap wrap_;
  Environment env_;
  Duration limit_ = 10min;
};

// A name for this process, which its git commands carry in their environment.
const std::string& git_caller();
// Waits a while for the git commands of a process that has died.
void wait_for_git_of(const std::string& caller);

// The top of the work tree that holds `directory`.
std::optional<fs::path> find_repository(const fs::path& directory);
// "2.39.5"; throws OutsideFailure when git is missing.
std::string git_version();

}  // namespace drudge
