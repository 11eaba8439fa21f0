// A test forge, a clone of its repository, and its plugin.
#pragma once

#include <poll.h>

#include "plugin/forge.hpp"
#include "support/catch.hpp"
#include "support/test_forge.hpp"
#include "util/process.hpp"

namespace drudge::testing {

inline Plugin forge_plugin(const std::string& kind) {
  return PluginPath{{DRUDGE_BUILD_DIR "/plugins"}}.load(PluginKind::forge, kind);
}

inline void eventually(const std::function<bool()>& condition) {
  for (const Deadline deadline{60s}; !condition(); poll(nullptr, 0, 50)) {
    if (deadline.passed()) FAIL("a condition did not come to hold");
  }
}

inline ForgeFailure failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const ForgeFailure& failure) {
    return failure;
  }
  throw std::runtime_error{"the call did not fail"};
}

inline std::string trouble_of(const std::function<void()>& action) {
  return name_of(failure_of(action).trouble.kind);
}

// "build=passed lint=failed", by name.
inline std::string states_of(const forge::Pull& pull) {
  Strings states;
  for (const forge::Check& check : pull.checks) states.push_back(check.name + "=" + name_of(check.state));
  std::sort(states.begin(), states.end());
  return join(states, " ");
}

inline Strings sorted(Strings texts) {
  std::sort(texts.begin(), texts.end());
  return texts;
}

struct Rig {
  explicit Rig(const std::string& kind, const std::string& path = "")
      : site{kind, path}, api{forge_plugin(kind), address()} {}
  ~Rig() { CHECK(site.violations() == Strings{}); }

  ForgeAddress address(const std::string& person = "bot") const {
    return {site.url(), site.repository(), site.token(person), {}, scratch.path() / ("cache-" + person)};
  }
  Forge as(const std::string& person) const { return {forge_plugin(site.kind()), address(person)}; }

  // In a clone that has the first commit of `main`, with the maintainer's remote.
  std::string sh(const std::string& command) const {
    const std::string prepare =
        "test -d clone || (git init -qb main clone && cd clone && git config user.name Test && "
        "git config user.email test@example.invalid && git remote add origin \"$REMOTE\" && "
        "echo start > README && git add . && git commit -qm Start && git push -q origin main); cd clone; ";
    const Environment env{{"PATH", variable("PATH").value_or("")},
                          {"HOME", scratch.path()},
                          {"REMOTE", site.git_url_for("maintainer")}};
    const Finished done =
        run_program({{"sh", "-ec", prepare + command}, scratch.path(), env}, Deadline{2min});
    if (!done.ok()) FAIL(command << ": " << done.err);
    return std::string{trim(done.out)};
  }

  // Commits a file to the branch, which starts at `main` if it is new.
  Commit push(const std::string& branch, const std::string& file = "work.txt",
              const std::string& text = "work") const {
    return {
        sh(fmt::format("git checkout -q {0} -- || git checkout -qb {0} main; echo {2} >> {1}; git add .; "
                       "git commit -qm 'Write {1}'; git push -q origin {0}; git rev-parse HEAD",
                       shell_words({branch}), file, text))};
  }

  // Pushes the branch, and opens a pull request as the bot.
  int open(const std::string& branch = "task/1") {
    head = push(branch);
    return site.open_pull("bot", branch, "Do the work");
  }

  forge::Pull pull(int number) const { return api.pulls({number}).at(0); }

  // Waits out a forge that is still checking the pull request.
  MergeAnswer merge(int number, const Commit& commit, MergeMethod method = MergeMethod::squash) const {
    MergeAnswer answer;
    eventually([&] {
      answer = api.merge(number, commit, method, {"The title", "The message."});
      return answer.result != forge::MergeResult::again;
    });
    return answer;
  }

  // The requests that count against a quota.
  std::size_t cost_of(const std::function<void()>& action) const {
    const std::size_t before = site.requests().size();
    action();
    const Strings all = site.requests();
    return std::count_if(all.begin() + std::ptrdiff_t(before), all.end(),
                         [](const std::string& line) { return !line.ends_with("(free)"); });
  }

  TemporaryDirectory scratch{"drudge-forge-test"};
  TestForge site;
  Forge api;
  Commit head;
};

}  // namespace drudge::testing
