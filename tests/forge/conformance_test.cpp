// What every forge plugin does alike. ONLY_FORGE=NAME runs it on one of them.
#include "forge/rig.hpp"

using namespace drudge;
using namespace drudge::testing;
using forge::On;

namespace {

std::string result_of(const MergeAnswer& answer) { return name_of(answer.result); }

}  // namespace

#define ON_EACH_FORGE(rig, ...)                                 \
  const std::string kind = GENERATE(from_range(forge_kinds())); \
  CAPTURE(kind);                                                \
  Rig rig { kind, __VA_ARGS__ }

TEST_CASE("a forge tells who the token's owner is, and who may write") {
  ON_EACH_FORGE(rig, "/under/here");
  CHECK(rig.api.whoami() == "bot");
  CHECK(rig.api.can_write("reviewer") == true);
  CHECK(rig.api.can_write("maintainer") == true);
  CHECK(rig.api.can_write("outsider") == false);
  CHECK(rig.api.can_write("nobody-at-all") == false);
  CHECK(rig.api.can_write("") == false);
}

TEST_CASE("issues are made, listed without pull requests, and closed") {
  ON_EACH_FORGE(rig, "");
  CHECK(rig.api.open_issues().empty());
  CHECK(rig.api.open_pulls().empty());
  const int theirs = rig.site.open_issue("outsider", "Théirs", "A `body` with \"quotes\"");
  const forge::Item mine = rig.api.create_issue("Mine", "Text");
  const int pull = rig.open();
  CHECK(mine.url == rig.site.issues().at(1).url);
  CHECK(rig.api.open_issues().size() == 2);
  CHECK(rig.api.open_pulls().at(0).number == pull);

  rig.api.close_issue(mine.number);
  rig.api.close_issue(mine.number);
  const auto open = rig.api.open_issues();
  REQUIRE(open.size() == 1);
  CHECK(open[0].number == theirs);
  CHECK(open[0].author == "outsider");
  CHECK(open[0].title == "Théirs");
  CHECK(open[0].body == "A `body` with \"quotes\"");
  CHECK(std::chrono::abs(now() - open[0].created_at) < 10min);
  const auto own = rig.api.own_issues();
  REQUIRE(own.size() == 1);
  CHECK(own[0].state == forge::State::closed);
  CHECK(rig.api.issue(mine.number).state == forge::State::closed);
  CHECK(trouble_of([&] { rig.api.issue(999); }) == "not_found");
}

TEST_CASE("long lists are read to their end, also from the cache") {
  ON_EACH_FORGE(rig, "/under");
  for (int count = 0; count < 103; ++count) rig.site.open_issue("bot", fmt::format("Issue {}", count));
  CHECK(rig.api.open_issues().size() == 103);
  CHECK(rig.api.open_issues().size() == 103);
  const auto own = rig.api.own_issues();
  REQUIRE(own.size() == 100);
  CHECK(own.front().title == "Issue 102");
}

TEST_CASE("an issue says who labelled it, and whether its text has changed since") {
  ON_EACH_FORGE(rig, "");
  const int number = rig.site.open_issue("outsider", "Help", "Harmless");
  CHECK(rig.api.issue(number, "drudge:queue").labelled_by.empty());
  rig.site.label("maintainer", number, "drudge:queue");
  rig.site.label("reviewer", number, "other");
  rig.site.comment_on_issue("outsider", number, "Thanks");
  rig.site.open_issue("outsider", "Another", fmt::format("See #{}", number));
  CHECK(rig.api.issue(number, "drudge:queue").labelled_by == "maintainer");
  CHECK_FALSE(rig.api.issue(number, "drudge:queue").edited_since);

  rig.site.edit_issue("outsider", number, "Harmful");
  rig.site.comment_on_issue("outsider", number, "Nothing has changed");
  CHECK(rig.api.issue(number, "drudge:queue").edited_since);

  rig.site.unlabel("reviewer", number, "drudge:queue");
  rig.site.label("reviewer", number, "drudge:queue");
  const auto again = rig.api.issue(number, "drudge:queue");
  CHECK(again.labelled_by == "reviewer");
  CHECK(again.body == "Harmful");
  CHECK_FALSE(again.edited_since);
}

TEST_CASE("comments and labels work on issues and on pull requests") {
  ON_EACH_FORGE(rig, "");
  const int issue = rig.site.open_issue("maintainer", "Work");
  const int pull = rig.open();
  for (const On on : {On::issue, On::pull}) {
    const int number = on == On::issue ? issue : pull;
    rig.api.set_labels(on, number, {"drudge:working", "a b/c"}, {"never there"});
    rig.api.set_labels(on, number, {"drudge:working", "drudge:done"}, {"a b/c"});
    const std::string id = rig.api.create_comment(on, number, "First");
    rig.as("reviewer").create_comment(on, number, "Second");
    rig.api.edit_comment(on, number, id, "Edited");
    const auto comments = rig.api.comments(on, number);
    REQUIRE(comments.size() == 2);
    CHECK(comments[0].id == id);
    CHECK(comments[0].body == "Edited");
    CHECK(comments[1].author == "reviewer");
    CHECK(trouble_of([&] { rig.api.edit_comment(on, number, "987654", "x"); }) == "not_found");
  }
  const Strings labels{"drudge:done", "drudge:working"};
  CHECK(rig.site.issues().at(0).labels == labels);
  CHECK(sorted(rig.api.issue(issue).labels) == labels);
  CHECK(sorted(rig.pull(pull).labels) == labels);
  CHECK(rig.pull(pull).comments.at(0).id == rig.api.comments(On::pull, pull).at(0).id);
  rig.api.edit_comment(On::pull, pull, rig.pull(pull).comments.at(0).id, "Again");
  CHECK(rig.pull(pull).comments.at(0).body == "Again");
}

TEST_CASE("a draft is opened, found, edited, made ready and closed") {
  ON_EACH_FORGE(rig, "");
  const std::string branch = "task/1+é";
  rig.sh("git push -q origin main:refs/heads/release/1");
  const Commit head = rig.push(branch);
  rig.site.open_pull("maintainer", branch, "To another base");
  CHECK_FALSE(rig.api.find_pull(branch, "release/1"));
  const int number = rig.api.create_pull(branch, "release/1", {"Title", "Body"}, true).number;
  CHECK(trouble_of([&] { rig.api.create_pull(branch, "release/1", {"Twice", ""}, false); }) == "rejected");
  CHECK(rig.api.find_pull(branch, "release/1").value().title == "Title");

  rig.api.edit_pull(number, {PullText{"Better", "Fuller"}});
  const forge::Pull pull = rig.pull(number);
  CHECK(pull.draft);
  CHECK(pull.title == "Better");
  CHECK(pull.body == "Fuller");
  CHECK(pull.head == head);
  CHECK(pull.branch == branch);
  CHECK(pull.base == "release/1");
  CHECK(pull.author == "bot");
  CHECK_FALSE((pull.from_fork || pull.conflicts || pull.behind));
  CHECK(pull.checks.empty());
  CHECK(result_of(rig.merge(number, head)) == "refused");
  const std::string ref =
      fill_template(describe_forge(forge_plugin(kind)).pull_ref, {{"number", std::to_string(number)}});
  CHECK_THAT(rig.sh("git ls-remote origin " + ref), Has(head.text));

  rig.api.edit_pull(number, {.ready = true});
  rig.api.edit_pull(number, {.ready = true});
  CHECK_FALSE(rig.site.pulls().at(1).draft);
  CHECK(rig.pull(number).title == "Better");
  rig.api.edit_pull(number, {.close = true});
  CHECK(rig.api.find_pull(branch, "release/1").value().state == forge::State::closed);
  CHECK(result_of(rig.merge(number, head)) == "refused");
  const int newer = rig.api.create_pull(branch, "release/1", {"Again", ""}, false).number;
  CHECK(rig.api.find_pull(branch, "release/1").value().number == newer);
  CHECK(rig.api.pulls({number, 999, newer}).size() == 2);
}

TEST_CASE("only the latest run of each check of the head is given") {
  ON_EACH_FORGE(rig, "");
  const int number = rig.open();
  rig.site.check(rig.head.text, "build", "failed", "It broke");
  const forge::Check failed = rig.pull(number).checks.at(0);
  CHECK(failed.description == "It broke");
  CHECK_FALSE((failed.has_log || failed.can_rerun));
  rig.site.check(rig.head.text, "build", "passed");
  CHECK(rig.pull(number).checks.at(0).id != failed.id);
  rig.site.check(rig.head.text, "deploy", "stopped");
  rig.site.check(rig.head.text, "lint", "pending");
  CHECK(states_of(rig.pull(number)) == "build=passed deploy=stopped lint=pending");

  const Commit next = rig.push("task/1");
  eventually([&] { return rig.pull(number).head == next; });
  CHECK(rig.pull(number).checks.empty());
}

TEST_CASE("a job's log is read, and the job is run again") {
  ON_EACH_FORGE(rig, "");
  if (!describe_forge(forge_plugin(kind)).reruns) {
    CHECK_THROWS_WITH(rig.api.rerun("1"), Has("cannot run a check again"));
    return;
  }
  const int number = rig.open();
  const std::string log = std::string(3 * MiB, 'a') + "\nerror: here\n" + std::string(2 * MiB, 'b');
  rig.site.check(rig.head.text, "build", "failed", "", log);
  const forge::Check failed = rig.pull(number).checks.at(0);
  CHECK((failed.has_log && failed.can_rerun && failed.state == forge::CheckState::failed));
  CHECK((rig.api.check_log(failed.id) == log));
  rig.api.rerun(failed.id);
  const std::size_t writes = rig.site.writes().size();
  rig.api.rerun(failed.id);
  CHECK(rig.site.writes().size() == writes);
  CHECK(states_of(rig.pull(number)) == "build=pending");
  CHECK(rig.pull(number).checks.at(0).id != failed.id);
}

TEST_CASE("reviews, threads and comments are seen at the next read") {
  ON_EACH_FORGE(rig, "");
  const int number = rig.open();
  CHECK(rig.pull(number).threads.empty());
  rig.site.review_line("reviewer", number, "work.txt", "Rename this");
  const forge::Thread thread = rig.pull(number).threads.at(0);
  CHECK(thread.path == "work.txt");
  CHECK(thread.line == 1);
  CHECK_FALSE(thread.resolved);
  CHECK(thread.comments.at(0).author == "reviewer");
  CHECK(thread.comments.at(0).body == "Rename this");
  CHECK(rig.pull(number).comments.empty());

  rig.site.comment_on_pull("outsider", number, "Hello");
  CHECK(rig.pull(number).comments.at(0).body == "Hello");
  rig.site.request_changes("reviewer", number, "Not yet");
  CHECK(rig.pull(number).reviews.back().stance == forge::Stance::changes_requested);
  rig.site.approve("reviewer", number);
  CHECK(rig.pull(number).reviews.back().stance == forge::Stance::approved);
  CHECK(rig.pull(number).reviews.back().author == "reviewer");

  if (describe_forge(forge_plugin(kind)).resolves_threads) {
    rig.api.reply(number, thread.id, "Done");
    CHECK(rig.pull(number).threads.at(0).comments.at(1).author == "bot");
    rig.api.resolve(number, thread.id);
  } else {
    rig.site.special("resolveThread", fmt::format(R"(["reviewer", {}, 0])", number));
  }
  CHECK(rig.pull(number).threads.at(0).resolved);
}

TEST_CASE("each method merges only the given head, with the given words") {
  ON_EACH_FORGE(rig, "");
  for (const MergeMethod method : describe_forge(forge_plugin(kind)).methods) {
    const std::string name = name_of(method);
    CAPTURE(name);
    const int issue = rig.site.open_issue("maintainer", name);
    const Commit old = rig.push(name, name + ".txt");
    const Commit head = rig.push(name, name + ".txt");
    rig.site.close_pull("bot", rig.site.open_pull("bot", name, "First try"));
    const int number =
        rig.api.create_pull(name, "main", {"Work", fmt::format("Closes #{}", issue)}, false).number;
    CHECK(result_of(rig.merge(number, old, method)) == "head_moved");
    CHECK(rig.pull(number).merge_commit.empty());
    CHECK(result_of(rig.merge(number, head, method)) == "merged");
    CHECK(result_of(rig.merge(number, head, method)) == "merged");

    CHECK(rig.sh(fmt::format("git push -q origin :{0}; git fetch -q; git show origin/main:{0}.txt", name)) ==
          "work\nwork");
    CHECK(rig.sh("git log -1 --format=%B origin/main") ==
          (method == MergeMethod::rebase ? "Write rebase.txt" : "The title\n\nThe message."));
    const forge::Pull pull = rig.pull(number);
    CHECK(pull.state == forge::State::merged);
    CHECK(pull.merge_commit.text == rig.sh("git rev-parse origin/main"));
    CHECK(pull.merged_by == "bot");
    CHECK(pull.branch == name);
    CHECK(pull.head == head);
    CHECK(rig.api.find_pull(name, "main").value().state == forge::State::merged);
    eventually([&] { return rig.api.issue(issue).state == forge::State::closed; });
  }
}

TEST_CASE("a protected branch wants checks, an approval and the newest base, each told apart") {
  ON_EACH_FORGE(rig, "");
  const int number = rig.open();
  rig.site.protect_main({.required_checks = {"ci"}, .approvals = 1, .up_to_date = true});
  CHECK(rig.pull(number).required_checks.size() == 1);
  CHECK_THAT(rig.pull(number).needs, Has("approval"));
  rig.site.approve("reviewer", number);
  rig.site.check(rig.head.text, "ci", "failed");
  CHECK(rig.pull(number).needs.empty());
  CHECK(rig.pull(number).required_checks == Strings{"ci"});
  const MergeAnswer refusal = rig.merge(number, rig.head);
  CHECK(result_of(refusal) == "refused");
  CHECK_FALSE(refusal.message.empty());

  rig.site.check(rig.head.text, "ci", "passed");
  CHECK_FALSE(rig.pull(number).behind);
  rig.push("main", "other.txt");
  eventually([&] { return rig.pull(number).behind; });
  CHECK(rig.pull(number).needs.empty());
  const Commit updated{rig.sh(
      "git checkout -q task/1; git merge -q --no-edit main; git push -q origin task/1; git rev-parse HEAD")};
  rig.site.check(updated.text, "ci", "passed");
  eventually([&] { return rig.pull(number).head == updated && !rig.pull(number).behind; });
  CHECK(result_of(rig.merge(number, updated)) == "merged");
}

TEST_CASE("a conflict is seen, and is not something that people must give") {
  ON_EACH_FORGE(rig, "");
  const int number = rig.open();
  rig.push("main", "work.txt", "other");
  eventually([&] { return rig.pull(number).conflicts; });
  CHECK(rig.pull(number).needs.empty());
  CHECK(result_of(rig.api.merge(number, rig.head, MergeMethod::squash, {"Title", ""})) != "merged");
}

TEST_CASE("a merge by a person and a release are seen") {
  ON_EACH_FORGE(rig, "");
  const int number = rig.open();
  CHECK(rig.pull(number).state == forge::State::open);
  rig.site.merge("maintainer", number);
  CHECK(rig.pull(number).merged_by == "maintainer");
  CHECK(rig.api.releases().empty());
  rig.site.publish_release("v1.0");
  const forge::Release release = rig.api.releases().at(0);
  CHECK(release.tag == "v1.0");
  CHECK_THAT(release.url, Has("v1.0"));
  CHECK(std::chrono::abs(now() - release.published_at) < 10min);
}

TEST_CASE("each kind of trouble is told apart, and is shown to the watch") {
  ON_EACH_FORGE(rig, "");
  ForgeAddress wrong = rig.address();
  wrong.token = "0123456789abcdef0123456789abcdef01234567";
  CHECK(trouble_of([&] { Forge{forge_plugin(kind), wrong}.whoami(); }) == "auth");
  wrong = rig.address();
  wrong.repository += "-gone";
  const Forge lost{forge_plugin(kind), wrong};
  CHECK(trouble_of([&] { lost.pulls({1}); }) == "auth");
  CHECK_THROWS_WITH(lost.open_issues(), Has("has no repository"));

  std::optional<forge::Trouble> seen;
  const Forge watched{forge_plugin(kind), rig.address(), {.after = [&](const auto&, const auto& trouble) {
                        seen = trouble;
                      }}};
  rig.site.fail_with(503);
  CHECK(trouble_of([&] { watched.pulls({1}); }) == "unavailable");
  CHECK(seen.has_value());
  rig.site.fail_with(0);
  watched.whoami();
  CHECK_FALSE(seen.has_value());

  rig.site.rate_limit(600);
  const std::function<void()> calls[]{[&] { watched.open_issues(); }, [&] { watched.pulls({1}); }};
  for (const auto& call : calls) {
    CHECK(rig.cost_of([&] { CHECK(trouble_of(call) == "rate_limited"); }) == 1);
    CHECK(std::chrono::abs(seen.value().retry_at.value() - now() - 10min) < 1min);
  }
}

TEST_CASE("a write whose reply is lost is not sent again") {
  ON_EACH_FORGE(rig, "");
  const int number = rig.site.open_issue("maintainer", "Work");
  rig.site.drop_reply(1);
  rig.api.create_comment(On::issue, number, "Answered");
  CHECK_FALSE(rig.site.has_misbehaved());
  CHECK(trouble_of([&] { rig.api.create_comment(On::issue, number, "Lost"); }) == "unavailable");
  CHECK(rig.site.has_misbehaved());
  CHECK(rig.site.issues().at(0).comments.size() == 2);
  CHECK(rig.site.writes().size() == 2);
}

TEST_CASE("git pushes with the token as its password, and not without") {
  ON_EACH_FORGE(rig, "");
  const std::string user = describe_forge(forge_plugin(kind)).git_user;
  const std::string remote =
      replace_all(rig.site.git_url(), "://", fmt::format("://{}:{}@", user, rig.site.token()));
  CHECK(rig.sh(fmt::format("GIT_TERMINAL_PROMPT=0 git ls-remote {} || echo refused", rig.site.git_url())) ==
        "refused");
  CHECK_THAT(rig.sh(fmt::format("git push -q {} main:refs/heads/pushed; git ls-remote origin", remote)),
             Has("pushed"));
  CHECK(rig.site.writes().size() == 1);
}

TEST_CASE("a forge passes plugin check on a repository") {
  ON_EACH_FORGE(rig, "");
  rig.site.open_issue("outsider", "Help");
  rig.open();
  const Finished report = run_program(
      {{std::string{DRUDGE_BUILD_DIR} + "/drudge", "plugin", "check", forge_plugin(kind).file().path,
        "--live", "--url", rig.site.url(), "--repository", rig.site.repository(), "--token-env", "TOKEN"},
       rig.scratch.path(),
       {{"HOME", rig.scratch.path()}, {"TOKEN", rig.site.token()}}},
      Deadline{4min});
  INFO(report.out);
  CHECK(report.ok());
  CHECK_THAT(report.out, Has("1 issue and 1 pull request, as bot") && !Has("skipped"));
  CHECK(rig.site.issues().at(1).state == "closed");
}
