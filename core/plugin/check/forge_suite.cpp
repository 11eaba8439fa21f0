// What holds for every forge plugin.
#include <algorithm>

#include "plugin/check/troubles.hpp"
#include "util/endpoint.hpp"

namespace drudge::conformance {
namespace {
using forge::On;
using forge::TroubleKind;

constexpr int no_such_number = 999'999'999;
constexpr const char* label = "drudge:check";

Forge forge_at(const Trial& trial, const std::string& url, const std::string& repository,
               const std::string& token) {
  make_private_directory(trial.folder / "cache");
  return {trial.plugin, {url, repository, token, {}, trial.folder / "cache"}};
}

Forge named_forge(const Trial& trial) {
  if (trial.given.url.empty()) throw Skipped{"needs --url, --repository and --token-env"};
  return forge_at(trial, trial.given.url, trial.given.repository, trial.given.token);
}

bool lists(const std::vector<forge::Item>& items, int number) {
  return std::ranges::count(items, number, &forge::Item::number) > 0;
}

std::string describes_itself(const Trial& trial) {
  const ForgeTraits traits = describe_forge(trial.plugin);
  expect(traits.public_url.empty() ||
             (traits.public_url.starts_with("https://") && parse_endpoint(traits.public_url)),
         "its public_url is no https:// address");
  expect(!traits.git_user.empty(), "it has no git_user");
  expect(contains(traits.pull_ref, "{{number}}"), "its pull_ref lacks {{number}}");
  expect(!traits.methods.empty(), "it has no methods of merging");
  expect(traits.longest_text > 0, "its longest_text is not above 0");
  return {};
}

// An empty list in place of trouble would have drudge take every issue for closed.
std::string tells_of(const Trial& trial, const Refusing& server) {
  const Forge api = forge_at(trial, serve_status(server.status), "owner/name", "dummy-token");
  const auto each = [&](std::string_view name, const std::function<void()>& call) {
    // A plugin may remember there that it is to wait.
    fs::remove_all(api.address().cache);
    make_private_directory(api.address().cache);
    expect_trouble(trial, name, server.kind, call);
  };
  each("whoami", [&] { api.whoami(); });
  each("can_write", [&] { api.can_write("someone"); });
  each("open_issues", [&] { api.open_issues(); });
  each("own_issues", [&] { api.own_issues(); });
  each("issue", [&] { api.issue(1); });
  each("create_issue", [&] { api.create_issue("Title", awkward_text); });
  each("close_issue", [&] { api.close_issue(1); });
  each("comments", [&] { api.comments(On::issue, 1); });
  each("create_comment", [&] { api.create_comment(On::pull, 1, awkward_text); });
  each("edit_comment", [&] { api.edit_comment(On::pull, 1, "1", "Text"); });
  each("set_labels", [&] { api.set_labels(On::issue, 1, {label}, {}); });
  each("open_pulls", [&] { api.open_pulls(); });
  each("find_pull", [&] { api.find_pull("work", "main"); });
  each("create_pull", [&] { api.create_pull("work", "main", {"Title", "Text"}, false); });
  each("edit_pull", [&] { api.edit_pull(1, {.close = true}); });
  each("pulls", [&] { api.pulls({1}); });
  each("merge", [&] {
    api.merge(1, {std::string(40, 'a')}, describe_forge(trial.plugin).methods.at(0), {"Title", "Text"});
  });
  each("releases", [&] { api.releases(); });
  return {};
}

std::string reads_the_repository(const Trial& trial) {
  const Forge api = named_forge(trial);
  trial.at("in whoami");
  const std::string login = api.whoami();
  expect(!login.empty(), "the login is empty");
  trial.at("in the lists");
  const auto issues = api.open_issues();
  const auto pulls = api.open_pulls();
  for (const auto* items : {&issues, &pulls}) {
    for (const forge::Item& item : *items) {
      expect(item.number > 0 && !item.url.empty() && item.created_at != Instant{} &&
                 item.state == forge::State::open,
             fmt::format("\"{}\" lacks its number, url or created_at, or is not open", clip(item.title, 80)));
    }
  }
  api.releases();
  trial.at("in issue");
  if (!issues.empty()) expect(api.issue(issues[0].number).title == issues[0].title, "it is not the list's");
  if (!pulls.empty()) {
    trial.at("in pulls");
    const auto whole = api.pulls({pulls[0].number}, true);
    expect(whole.size() == 1 && !whole[0].head.empty(), "an open pull request, or its head, is missing");
    trial.at("in find_pull");
    expect(whole[0].from_fork || api.find_pull(whole[0].branch, whole[0].base), "it misses an open one");
  }
  return fmt::format("{} and {}, as {}", count_of(std::ssize(issues), "issue"),
                     count_of(std::ssize(pulls), "pull request"), login);
}

std::string knows_what_is_missing(const Trial& trial) {
  const Forge api = named_forge(trial);
  expect_trouble(trial, "issue", TroubleKind::not_found, [&] { api.issue(no_such_number); });
  trial.at("in pulls");
  expect(api.pulls({no_such_number}).empty(), "it gave one that does not exist");
  trial.at("in find_pull");
  expect(!api.find_pull("drudge/no such branch é", "main"), "it found one for a branch that does not exist");
  return {};
}

std::string keeps_an_issue(const Trial& trial) {
  const Forge api = named_forge(trial);
  if (!trial.given.live) throw Skipped{"needs --live, and leaves a closed issue and a label there"};
  trial.at("in create_issue");
  const forge::Item made = api.create_issue("A check of a drudge plugin", awkward_text);
  const int number = made.number;
  expect(api.issue(number).body == awkward_text, "its body does not come back as it was");
  expect(lists(api.own_issues(), number), "own_issues lacks it");
  trial.at("in the calls for comments");
  const std::string id = api.create_comment(On::issue, number, "First");
  api.edit_comment(On::issue, number, id, awkward_text);
  const auto comments = api.comments(On::issue, number);
  expect(comments.size() == 1 && comments[0].id == id && comments[0].body == awkward_text,
         "the one comment does not come back as it was edited");
  trial.at("in set_labels");
  for (int turn = 0; turn < 2; ++turn) api.set_labels(On::issue, number, {label}, {"never there"});
  const forge::IssueDetail labelled = api.issue(number, label);
  expect(labelled.labels == Strings{label}, "the issue does not have just the label that was added");
  expect(labelled.labelled_by == api.whoami(), "labelled_by is not the token's owner");
  api.set_labels(On::issue, number, {}, {label});
  expect(api.issue(number).labels.empty(), "the label is still there");
  trial.at("in close_issue");
  for (int turn = 0; turn < 2; ++turn) api.close_issue(number);
  expect(api.issue(number).state == forge::State::closed, "the issue is still open");
  return made.url;
}

}  // namespace

Suite forge_suite() {
  Suite suite{{"it describes itself", describes_itself}};
  for (const Refusing& server : refusing_servers)
    suite.push_back({server.name, [server](const Trial& trial) { return tells_of(trial, server); }});
  suite.insert(suite.end(), {{"it reads a repository", reads_the_repository},
                             {"it knows what does not exist", knows_what_is_missing},
                             {"it makes, labels and closes an issue", keeps_an_issue}});
  return suite;
}

}  // namespace drudge::conformance
