#include "workspace/git.hpp"

#include <cstdlib>

#include "util/crypto.hpp"
#include "util/error.hpp"
#include "util/linux.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

// Started from a hook, drudge inherits variables that would point git at the wrong repository.
Environment neutral_environment() {
  return without(current_environment(),
                 {"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                  "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_NAMESPACE",
                  "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
                  "GIT_EXTERNAL_DIFF", "GIT_LITERAL_PATHSPECS", "GPG_TTY"});
}

}  // namespace

void add_git_setting(Environment& env, const std::string& key, const std::string& value) {
  std::string& count = env["GIT_CONFIG_COUNT"];
  const long index = std::strtol(count.c_str(), nullptr, 10);
  count = std::to_string(index + 1);
  env[fmt::format("GIT_CONFIG_KEY_{}", index)] = key;
  env[fmt::format("GIT_CONFIG_VALUE_{}", index)] = value;
}

Commit checked_commit(std::string_view text) {
  if ((text.size() == 40 || text.size() == 64) &&
      text.find_first_not_of("0123456789abcdef") == std::string_view::npos)
    return {std::string{text}};
  throw OutsideFailure{fmt::format("git gave \"{}\" for a commit", clip(printable(to_utf8(text)), 80))};
}

Git::Git(fs::path directory, Wrap wrap) : Git{std::move(directory), std::move(wrap), neutral_environment()} {}

Git Git::isolated(fs::path directory, Wrap wrap) {
  return {std::move(directory), std::move(wrap),
          select(current_environment(), {"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME",
                                         "GIT_COMMITTER_EMAIL", "EMAIL"})};
}

Git::Git(fs::path directory, Wrap wrap, Environment inherited)
    : directory_{std::move(directory)}, wrap_{std::move(wrap)}, env_{std::move(inherited)} {
  env_["GIT_TERMINAL_PROMPT"] = env_["GIT_OPTIONAL_LOCKS"] = "0";
  env_[git_caller_variable] = git_caller();
  env_["GIT_CEILING_DIRECTORIES"] = directory_.parent_path();
  add_git_setting(env_, "core.hooksPath", "/dev/null");
  add_git_setting(env_, "submodule.recurse", "false");
  add_git_setting(env_, "log.showSignature", "false");
}

Git Git::in(const fs::path& relative) const {
  Git copy = *this;
  copy.directory_ = below(directory_, relative);
  copy.env_["GIT_CEILING_DIRECTORIES"] = copy.directory_.parent_path();
  return copy;
}

Git Git::with(const Environment& variables) const {
  Git copy = *this;
  copy.env_ = overlay(env_, variables);
  return copy;
}

Git Git::with_setting(const std::string& key, const std::string& value) const {
  Git copy = *this;
  add_git_setting(copy.env_, key, value);
  return copy;
}

Git Git::within(Duration limit) const {
  Git copy = *this;
  copy.limit_ = limit;
  return copy;
}

Program Git::wrapped(Strings argv, const Strings& arguments) const {
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  Program program{std::move(argv), directory_, env_};
  return wrap_ ? wrap_(program) : program;
}

Program Git::program(const Strings& arguments) const { return wrapped({"git"}, arguments); }

Finished Git::attempt_script(const std::string& script, const Strings& arguments) const {
  return run_program(wrapped({"sh", "-c", script, "sh"}, arguments), Deadline{limit_});
}

Finished Git::attempt(const Strings& arguments, std::string_view input) const {
  return run_program(program(arguments), Deadline{limit_}, input);
}

std::string Git::run(const Strings& arguments, std::string_view input) const {
  Finished finished = attempt(arguments, input);
  if (!finished.ok()) fail(arguments, finished);
  if (finished.out.ends_with('\n')) finished.out.pop_back();
  return std::move(finished.out);
}

bool Git::test(const Strings& arguments) const {
  const Finished finished = attempt(arguments);
  if (finished.exit_code > 1) fail(arguments, finished);
  return finished.ok();
}

void Git::fail(const Strings& arguments, const Finished& finished) const {
  const std::string said =
      clip(mask_secrets(trim(to_utf8(finished.err.empty() ? finished.out : finished.err))), 1000);
  throw OutsideFailure{
      fmt::format("git {} failed in {}: {}", arguments.at(0), directory_.string(),
                  said.empty() ? fmt::format("it ended with code {}", finished.exit_code) : said)};
}

Commit Git::resolve(const std::string& revision) const {
  const Strings arguments{"rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}"};
  const Finished finished = attempt(arguments);
  if (finished.exit_code > 1) fail(arguments, finished);
  return {std::string{trim(finished.out)}};
}

bool Git::is_ancestor(const Commit& older, const Commit& newer) const {
  return older == newer || test({"merge-base", "--is-ancestor", older.text, newer.text});
}

const std::string& git_caller() {
  static const std::string name = random_hex(16);
  return name;
}

void wait_for_git_of(const std::string& caller) {
  // What git starts to stay, such as a signing agent, carries the name too, so the wait has an end.
  const Deadline deadline{20s};
  for (const pid_t pid : processes_with_variable(git_caller_variable, caller)) wait_for_end(pid, deadline);
}

std::optional<fs::path> find_repository(const fs::path& directory) {
  for (fs::path path = directory;; path = path.parent_path()) {
    if (fs::exists(path / ".git")) return path;
    if (!path.has_relative_path()) return std::nullopt;
  }
}

std::string git_version() { return split(Git{"/"}.run({"--version"}), ' ').at(2); }

}  // namespace drudge
