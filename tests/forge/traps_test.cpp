// What only one forge does, and the checks of the stand-ins themselves.
#include "forge/rig.hpp"
#include "forges/github/address.hpp"

using namespace drudge;
using namespace drudge::testing;
using forge::MergeResult;
using forge::On;

namespace {

void patch_check(const Rig& rig, const std::string& fields) {
  rig.site.special("patchCheck", "[" + fields + "]");
}

void patch_pull(const Rig& rig, int number, const std::string& fields) {
  rig.site.special("patchPull", fmt::format("[{}, {}]", number, fields));
}

void configure(const Rig& rig, const std::string& fields) {
  rig.site.special("configure", "[" + fields + "]");
}

MergeResult merge_once(const Rig& rig, int number) {
  return rig.api.merge(number, rig.head, MergeMethod::squash, {"Title", ""}).result;
}

// Each has a passed check, a comment and a thread.
std::vector<int> open_many(Rig& rig, int count) {
  rig.head = rig.push("work");
  rig.sh(fmt::format("git push -q origin $(seq -f work:refs/heads/task/%g {})", count));
  rig.site.check(rig.head.text, "ci", "passed");
  std::vector<int> numbers;
  for (int index = 1; index <= count; ++index) {
    numbers.push_back(rig.site.open_pull("bot", fmt::format("task/{}", index), "Work"));
    rig.site.comment_on_pull("bot", numbers.back(), "Status");
    rig.site.review_line("reviewer", numbers.back(), "work.txt", "Why?");
  }
  return numbers;
}

}  // namespace

TEST_CASE("a title that is changed after the label counts as an edit") {
  Rig rig{GENERATE("gitea", "github", "gitlab")};
  const int number = rig.site.open_issue("outsider", "Harmless");
  rig.site.label("maintainer", number, "go");
  rig.site.special("renameIssue", fmt::format(R"(["outsider", {}, "Harmful"])", number));
  CHECK(rig.api.issue(number, "go").edited_since);
}

TEST_CASE("a fork's pull request is not found as the branch's own") {
  Rig rig{GENERATE("github", "gitlab")};
  const int number = rig.open();
  patch_pull(rig, number, R"({"fork": true})");
  CHECK_FALSE(rig.api.find_pull("task/1", "main"));
  CHECK(rig.pull(number).from_fork);
}

TEST_CASE("joining a merge queue is not merging") {
  Rig rig{GENERATE("github", "gitlab")};
  const int number = rig.open();
  rig.site.protect_main({.required_checks = {"ci"}, .merge_queue = true});
  CHECK(rig.pull(number).has_merge_queue);
  CHECK(merge_once(rig, number) == MergeResult::refused);
  rig.site.check(rig.head.text, "ci", "passed");
  for (const bool merges : {false, true}) {
    CHECK(merge_once(rig, number) == MergeResult::queued);
    CHECK(merge_once(rig, number) == MergeResult::queued);
    CHECK(rig.pull(number).in_merge_queue);
    CHECK(rig.pull(number).state == forge::State::open);
    rig.site.finish_queue(number, merges);
    CHECK_FALSE(rig.pull(number).in_merge_queue);
  }
  CHECK(rig.pull(number).state == forge::State::merged);
}

TEST_CASE("the quota is given with each reply") {
  Rig rig{GENERATE("github", "gitlab")};
  std::optional<forge::Rate> rate;
  const Forge watched{forge_plugin(rig.site.kind()),
                      rig.address(),
                      {.after = [&](const auto& seen, const auto&) { rate = seen; }}};
  watched.whoami();
  REQUIRE(rate);
  CHECK(rate->remaining == rate->limit - 1);
  CHECK(rate->reset_at > now());
}

TEST_CASE("GitHub's APIs are on a host of their own only where GitHub runs them") {
  CHECK(github::apis_of("https://github.com").rest == "https://api.github.com");
  CHECK(github::apis_of("https://acme.ghe.com").graphql == "https://api.acme.ghe.com/graphql");
  CHECK(github::apis_of("https://git.example.invalid/a.ghe.com").rest ==
        "https://git.example.invalid/a.ghe.com/api/v3");
}

TEST_CASE("a hundred unchanged pull requests cost GitHub three requests, and any change still shows") {
  Rig rig{"github"};
  const std::vector<int> numbers = open_many(rig, 100);
  rig.site.protect_main({.required_checks = {"ci"}, .up_to_date = true});
  std::vector<forge::Pull> pulls;
  const auto poll = [&] {
    return rig.cost_of([&] {
      rig.api.open_issues();
      pulls = rig.api.pulls(numbers);
    });
  };
  poll();
  const int points = std::stoi(rig.site.special("graphqlPoints"));
  CHECK(poll() == 3);
  CHECK(std::stoi(rig.site.special("graphqlPoints")) - points <= 6);
  REQUIRE(pulls.size() == 100);
  CHECK(pulls[99].threads.at(0).comments.at(0).body == "Why?");

  rig.site.check(rig.head.text, "lint", "failed");
  rig.site.approve("reviewer", numbers[10]);
  rig.site.comment_on_pull("reviewer", numbers[40], "New");
  rig.api.resolve(numbers[70], pulls[70].threads.at(0).id);
  rig.site.merge("maintainer", numbers[99]);
  poll();
  CHECK(states_of(pulls[0]) == "ci=passed lint=failed");
  CHECK(pulls[0].behind);
  CHECK(pulls[10].reviews.back().stance == forge::Stance::approved);
  CHECK(pulls[40].comments.back().body == "New");
  CHECK(pulls[70].threads.at(0).resolved);
  CHECK(pulls[99].state == forge::State::merged);
  CHECK(rig.cost_of([&] { rig.api.pulls({numbers[0]}, true); }) == 4);

  configure(rig, R"({"nodesInTime": 12000})");
  CHECK(rig.api.pulls(numbers).size() == 100);
}

TEST_CASE("GitHub's checks, comments and threads are read past their first hundred") {
  Rig rig{"github"};
  const int number = rig.open();
  for (int count = 0; count < 102; ++count) {
    rig.site.check(rig.head.text, fmt::format("job {}", count), "failed", "Exit 1", "log");
    rig.site.comment_on_pull("helper[bot]", number, "Note");
    rig.site.review_line("reviewer", number, "work.txt", "Why?");
  }
  const forge::Pull pull = rig.pull(number);
  CHECK(pull.checks.size() == 102);
  CHECK(std::ranges::all_of(pull.checks,
                            [](const forge::Check& check) { return check.description == "Exit 1"; }));
  CHECK(pull.comments.size() == 102);
  CHECK(pull.reviews.size() == 102);
  CHECK(pull.threads.size() == 102);
  for (const forge::Comment& comment : {pull.comments.at(0), rig.api.comments(On::pull, number).at(0)}) {
    CHECK(comment.author == "helper");
    CHECK(comment.is_bot);
  }
  rig.api.resolve(number, pull.threads[0].id);
  CHECK(rig.pull(number).threads.at(0).resolved);
}

TEST_CASE("a GitHub job that was refused for billing is stopped, with the reason") {
  Rig rig{"github"};
  const int number = rig.open();
  const std::string reason = "The job was not started because recent account payments have failed";
  rig.site.check(rig.head.text, "build", "stopped", reason);
  const forge::Check check = rig.pull(number).checks.at(0);
  CHECK(check.state == forge::CheckState::stopped);
  CHECK(check.description == reason);
  CHECK_FALSE(check.has_log);
  CHECK(rig.cost_of([&] { rig.pull(number); }) == 1);
}

TEST_CASE("a GitHub workflow counts while it has no job to show for it") {
  Rig rig{"github"};
  const int number = rig.open();
  rig.site.check(rig.head.text, "outside", "passed");
  rig.site.check(rig.head.text, "build", "passed", "", "log");
  patch_check(rig, R"({"workflow": "CI", "moreToCome": true})");
  configure(rig, R"({"brokenWorkflows": ["Docs"]})");
  CHECK(states_of(rig.pull(number)) == "CI=pending Docs=stopped build=passed outside=passed");
}

TEST_CASE("a GitHub failure is not believed while its workflow runs, or just after a rerun") {
  Rig rig{"github"};
  const int number = rig.open();
  rig.site.check(rig.head.text, "build", "failed", "", "log");
  patch_check(rig, R"({"moreToCome": true})");
  CHECK(states_of(rig.pull(number)) == "build=pending");
  patch_check(rig, R"({"moreToCome": false})");
  CHECK(states_of(rig.pull(number)) == "build=failed");

  configure(rig, R"({"slowReruns": true})");
  rig.api.rerun(rig.pull(number).checks.at(0).id);
  CHECK(states_of(rig.api.pulls({number}, true).at(0)) == "build=pending");
  rig.site.check(rig.head.text, "build", "failed", "", "log");
  CHECK(states_of(rig.pull(number)) == "build=failed");
}

TEST_CASE("GitHub's rulesets give required checks, approvals and resolved threads") {
  Rig rig{"github"};
  const int number = rig.open();
  configure(rig, R"({"rulesets": true})");
  rig.site.protect_main({.required_checks = {"build", "lint"}, .approvals = 2});
  rig.site.review_line("reviewer", number, "work.txt", "Why?");
  CHECK(rig.pull(number).required_checks == Strings{"build", "lint"});
  CHECK(rig.pull(number).needs == "2 approvals, every thread resolved");
}

TEST_CASE("a merge that GitHub cannot do just now is worth another try") {
  Rig rig{"github"};
  const int number = rig.open();
  patch_pull(rig, number, R"({"computing": true})");
  CHECK_FALSE(rig.pull(number).conflicts);
  CHECK(merge_once(rig, number) == MergeResult::again);
  patch_pull(rig, number, R"({"computing": false})");
  configure(rig, R"({"mergeRefusal": "Base branch was modified. Review and try the merge again."})");
  CHECK(merge_once(rig, number) == MergeResult::again);
  configure(rig, R"({"mergeRefusal": "Squash merges are not allowed on this repository."})");
  CHECK(merge_once(rig, number) == MergeResult::refused);
}

TEST_CASE("the stand-in for GitHub objects to what the published schemas do not allow") {
  Rig rig{"github"};
  const auto rest = [&](const std::string& method, const std::string& path, const std::string& body) {
    return rig.site.special("provoke",
                            fmt::format(R"(["{}", "/api/v3/repos/REPOSITORY/{}"{}])", method, path, body));
  };
  const auto query = [&](const std::string& text) {
    return rig.site.special("provoke", fmt::format(R"(["POST", "/api/graphql", {{"query": "{}"}}])", text));
  };
  CHECK(rest("POST", "issues", R"(, {"title": "Fine"})") == "[]");
  CHECK_THAT(rest("POST", "issues", R"(, {"body": "x"})"), Has("required property 'title'"));
  CHECK_THAT(rest("PUT", "pulls/1/merge", R"(, {"shaa": "x"})"), Has("unknown key /shaa"));
  CHECK_THAT(rest("PUT", "pulls/1/merge", R"(, {"merge_method": "x"})"), Has("allowed values"));
  CHECK_THAT(rest("GET", "issues?limit=5", ""), Has("unknown parameter limit"));
  CHECK_THAT(query("{viewer{logn}}"), Has("Cannot query field"));
  CHECK_THAT(query("{viewer{issues{totalCount}}}"), Has("needs first or last"));
  patch_pull(rig, rig.open(), R"({"title": 5})");
  CHECK_THAT(rest("GET", "pulls", ""), Has("title must be string"));
}

TEST_CASE("python-gitlab can do on the stand-in for GitLab what the plugin does") {
  Rig rig{"gitlab"};
  const int number = rig.open();
  rig.push("other");
  rig.site.review_line("reviewer", number, "work.txt", "Why?");
  rig.site.check(rig.head.text, "build", "failed", "", "the log");
  rig.sh(shell_words({"/usr/bin/python3", fs::path{DRUDGE_SOURCE_DIR} / "tests/forge/gitlab_client.py",
                      rig.site.url(), rig.site.token(), rig.site.repository()}));
  CHECK(rig.pull(number).state == forge::State::merged);
}

TEST_CASE("no text runs a quick action on GitLab") {
  Rig rig{"gitlab"};
  const std::string text =
      "  /close\n```\n/usr/bin/ld: error\n```\r\n/MERGE\r\n\r/la\rbel ~x\n`code` and a / slash";
  const std::string safe =
      "  \\/close\n```\n/usr/bin/ld: error\n```\n\\/MERGE\n\\/label ~x\n`code` and a / slash";
  const int issue = rig.api.create_issue("Title", text).number;
  rig.api.edit_comment(On::issue, issue, rig.api.create_comment(On::issue, issue, text), text);
  rig.push("task/1");
  const int pull = rig.api.create_pull("task/1", "main", {"Title", text}, false).number;
  rig.api.edit_pull(pull, {PullText{"Title", text}});
  rig.site.review_line("reviewer", pull, "work.txt", "Why?");
  rig.api.reply(pull, rig.pull(pull).threads.at(0).id, text);
  CHECK(rig.site.issues().at(0).comments.at(0).body == safe);
  CHECK(rig.site.violations().empty());
  CHECK_THAT(
      rig.site.special("provoke", R"(["POST", "/api/v4/projects/7/issues/1/notes", {"body": "x\n/close"}])"),
      Has("quick action /close"));
}

TEST_CASE("GitLab's jobs that may fail, that wait for a person or that never started are told apart") {
  Rig rig{"gitlab"};
  const int number = rig.open();
  const auto job = [&](const std::string& name, const std::string& fields) {
    rig.site.check(rig.head.text, name, "failed", "", "log");
    patch_check(rig, fields);
  };
  job("audit", R"({"allowFailure": true})");
  job("cleanup", R"({"state": "manual", "allowFailure": true})");
  CHECK(states_of(rig.pull(number)) == "audit=skipped cleanup=skipped");
  job("deploy", R"({"state": "manual"})");
  job("test", R"({"neverStarted": true, "description": "ci quota exceeded"})");
  CHECK(states_of(rig.pull(number)) == "audit=skipped cleanup=skipped deploy=stopped test=stopped");
  CHECK(rig.pull(number).checks.back().description == "ci quota exceeded");
  CHECK_FALSE(rig.pull(number).checks.back().has_log);
}

TEST_CASE("a GitLab pipeline that fails in a child, or in its own file, says so") {
  Rig rig{"gitlab"};
  const int number = rig.open();
  rig.site.check("elsewhere", "unit", "failed", "", "the child's log");
  rig.site.check(rig.head.text, "child", "failed", "", "none");
  patch_check(rig, R"({"child": "elsewhere"})");
  CHECK(states_of(rig.pull(number)) == "child / unit=failed");
  CHECK(rig.api.check_log(rig.pull(number).checks.at(0).id) == "the child's log");

  rig.site.check(rig.head.text, "child", "passed");
  patch_pull(rig, number, R"({"pipeline": {"status": "failed", "yaml_errors": "jobs config is wrong"}})");
  CHECK(states_of(rig.pull(number)) == "child=passed pipeline=failed");
  CHECK(rig.pull(number).checks.back().description == "jobs config is wrong");
}

TEST_CASE("a GitLab pipeline for merged results belongs to the head that it merged") {
  Rig rig{"gitlab"};
  const int number = rig.open();
  configure(rig, R"({"mergedResults": true})");
  rig.site.check(rig.head.text, "build", "passed", "", "log");
  CHECK(states_of(rig.pull(number)) == "build=passed");
  rig.push("task/1");
  CHECK(rig.pull(number).checks.empty());
}

TEST_CASE("GitLab's refusals to merge are not taken for a bad token") {
  Rig rig{"gitlab"};
  const int number = rig.open();
  rig.site.protect_main({});
  const MergeAnswer answer = rig.as("reviewer").merge(number, rig.head, MergeMethod::merge, {"Title", ""});
  CHECK(answer.result == MergeResult::refused);
  CHECK_THAT(answer.message, Has("may not merge"));
  patch_pull(rig, number, R"({"status": "checking"})");
  CHECK(merge_once(rig, number) == MergeResult::again);
  CHECK(rig.pull(number).needs.empty());
  patch_pull(rig, number, R"({"status": "something_new"})");
  CHECK(merge_once(rig, number) == MergeResult::refused);
  CHECK_THAT(rig.pull(number).needs, Has("something_new"));
}

TEST_CASE("an unchanged pull request costs GitLab two requests, and Gitea three") {
  Rig rig{GENERATE("gitea", "gitlab")};
  const std::vector<int> numbers = open_many(rig, 5);
  eventually([&] {
    const std::size_t before = rig.site.requests().size();
    rig.api.pulls(numbers);
    return rig.site.requests().size() - before <= (rig.site.kind() == "gitlab" ? 2 : 3) * numbers.size() + 2;
  });
  rig.site.approve("reviewer", numbers[0]);
  rig.site.comment_on_pull("reviewer", numbers[1], "New");
  rig.site.special("resolveThread", fmt::format(R"(["reviewer", {}, 0])", numbers[2]));
  rig.site.check(rig.head.text, "ci", "failed");
  rig.as("maintainer")
      .edit_comment(On::pull, numbers[4], rig.api.comments(On::pull, numbers[4]).at(0).id, "Edited");
  const auto pulls = rig.api.pulls(numbers);
  CHECK(pulls.at(0).reviews.back().stance == forge::Stance::approved);
  CHECK(pulls.at(1).comments.back().body == "New");
  CHECK(pulls.at(2).threads.at(0).resolved);
  CHECK(states_of(pulls.at(3)) == "ci=failed");
  CHECK(pulls.at(4).comments.at(0).body == "Edited");
}

TEST_CASE(
    "a Gitea token that only writes cannot ask about others, and learns of a strict base from a refusal") {
  Rig rig{"gitea"};
  const Forge writer = rig.as("reviewer");
  CHECK_FALSE(writer.can_write("bot").has_value());
  const int number = rig.open();
  rig.site.protect_main({.required_checks = {"ci/*"}, .up_to_date = true});
  CHECK(writer.pulls({number}).at(0).required_checks == Strings{"ci/*"});
  rig.site.check(rig.head.text, "ci/build", "passed");
  CHECK(writer.pulls({number}).at(0).required_checks == Strings{"ci/build"});
  rig.push("main", "other.txt");
  eventually([&] {
    REQUIRE(writer.merge(number, rig.head, MergeMethod::squash, {"Title", ""}).result == MergeResult::again);
    return writer.pulls({number}).at(0).behind;
  });
}

TEST_CASE("Gitea's labels of one name are all removed, and comments at one line are one thread") {
  Rig rig{"gitea"};
  const int number = rig.open();
  for (int count = 0; count < 2; ++count)
    rig.site.special("api", R"(["maintainer", "POST", "labels", {"name": "twin", "color": "#000000"}])");
  rig.site.special(
      "api", fmt::format(R"(["maintainer", "POST", "issues/{}/labels", {{"labels": ["twin"]}}])", number));
  REQUIRE(rig.site.pulls().at(0).labels.size() == 2);
  rig.api.set_labels(On::pull, number, {}, {"twin"});
  CHECK(rig.site.pulls().at(0).labels.empty());

  rig.site.review_line("reviewer", number, "work.txt", "Why?");
  rig.site.review_line("maintainer", number, "work.txt", "Indeed");
  const auto threads = rig.pull(number).threads;
  REQUIRE(threads.size() == 1);
  CHECK(threads[0].comments.at(1).body == "Indeed");
  CHECK(trouble_of([&] { rig.api.resolve(number, threads[0].id); }) == "rejected");
}

TEST_CASE("an edit on Gitea shows behind a comment, and in a private repository any comment may hide one") {
  Rig rig{"gitea"};
  const bool is_public = GENERATE(false, true);
  if (is_public) rig.site.special("api", R"(["maintainer", "PATCH", "", {"private": false}])");
  const int untouched = rig.site.open_issue("outsider", "Help", "Harmless");
  const int edited = rig.site.open_issue("outsider", "Help", "Harmless");
  for (const int number : {untouched, edited}) rig.site.label("maintainer", number, "go");
  rig.site.edit_issue("outsider", edited, "Harmful");
  rig.site.comment_on_issue("outsider", edited, "Nothing has changed");
  rig.site.comment_on_issue("outsider", untouched, "Thanks");
  CHECK(rig.api.issue(edited, "go").edited_since);
  CHECK(rig.api.issue(untouched, "go").edited_since != is_public);
  rig.site.comment_on_issue("outsider", edited, "Really");
  CHECK(rig.api.issue(edited, "go").edited_since);
}

// No runner takes the job, so there is no log to be had at the end.
TEST_CASE("a status of Gitea's own CI leads the repository's owner to its job's log") {
  Rig rig{"gitea"};
  rig.sh(
      "git checkout -qb task/1; mkdir -p .gitea/workflows; "
      "echo '{on: push, jobs: {build: {runs-on: any, steps: [{run: make}]}}}' > .gitea/workflows/ci.yml");
  const int number = rig.open();
  eventually([&] { return !rig.pull(number).checks.empty(); });
  const forge::Check check = rig.pull(number).checks.at(0);
  CHECK_THAT(check.url, Has("http://127.0.0.1"));
  CHECK_THAT(failure_of([&] { rig.api.check_log(check.id); }).hint(), Has("only the repository's owners"));
  CHECK(trouble_of([&] { rig.as("maintainer").check_log(check.id); }) == "not_found");
  CHECK_THAT(join(rig.site.requests(), "\n"), Has("/logs"));
}
