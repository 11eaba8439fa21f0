// A forge on loopback with one repository, and what people and CI do on it, in the same words for all three:
// a real Gitea, and stateful stand-ins for GitHub and GitLab. drudge reaches it through a proxy that can
// misbehave.
//
// Its people are `bot`, whose token drudge gets, `maintainer` and `reviewer`, who all may write, and
// `outsider`, who may only open issues and comment. On Gitea `bot` is the repository's administrator, so it
// may ask who can write.
#pragma once

#include <memory>

#include "util/text.hpp"

namespace drudge::testing {

// All three, or the one that DRUDGE_TEST_FORGE names.
Strings forge_kinds();

struct SeenComment {
  std::string author;
  std::string body;
};

struct SeenThread {
  bool resolved = false;
  std::vector<SeenComment> comments;
};

// An issue or a pull request.
struct Seen {
  int number = 0;
  std::string url;
  std::string title;
  std::string body;
  // "open", "closed" or "merged"
  std::string state;
  // Sorted.
  Strings labels;
  std::vector<SeenComment> comments;
  std::string branch;
  std::string head;
  bool draft = false;
  std::vector<SeenThread> threads;
};

// GitLab has no required names: with any, the whole pipeline must pass. Only `maintainer` may push to `main`.
struct Protection {
  Strings required_checks;
  int approvals = 0;
  bool up_to_date = false;
  // Not on Gitea. On GitLab it is a merge train.
  bool merge_queue = false;
};

class TestForge {
 public:
  // `kind` is gitea, github or gitlab. Each gets a new, empty repository whose default branch will be `main`.
  // The servers themselves may be shared by a whole run, and end with it.
  // With a `path` such as "/forge", that ends its url().
  explicit TestForge(const std::string& kind, const std::string& path = "");
  ~TestForge();

  const std::string& kind() const;
  // For [[credentials]], and for drudge's remote. Both lead through the proxy, and git needs a token there.
  std::string url() const;
  std::string git_url() const;
  // "owner/name"
  std::string repository() const;
  std::string token(const std::string& person = "bot") const;
  // With the person's token in it, and past the proxy.
  std::string git_url_for(const std::string& person) const;

  int open_issue(const std::string& person, const std::string& title, const std::string& body = "") const;
  void edit_issue(const std::string& person, int issue, const std::string& body) const;
  void label(const std::string& person, int issue, const std::string& name) const;
  void unlabel(const std::string& person, int issue, const std::string& name) const;
  void set_issue_open(const std::string& person, int issue, bool open) const;
  void comment_on_issue(const std::string& person, int issue, const std::string& body) const;

  int open_pull(const std::string& person, const std::string& branch, const std::string& title) const;
  void comment_on_pull(const std::string& person, int pull, const std::string& body) const;
  // Begins a thread at the first line of a file that the pull request adds.
  void review_line(const std::string& person, int pull, const std::string& path,
                   const std::string& body) const;
  void approve(const std::string& person, int pull) const;
  void request_changes(const std::string& person, int pull, const std::string& body) const;
  void merge(const std::string& person, int pull) const;
  void close_pull(const std::string& person, int pull) const;
  void protect_main(const Protection& protection) const;
  // The merge queue merges the pull request, or drops it.
  void finish_queue(int pull, bool merges) const;
  void publish_release(const std::string& tag) const;

  // A new run of a check on a commit. `state` is pending, passed, failed or stopped. With a `log` it is a job
  // of the forge's own CI, which Gitea lacks here: there the log is dropped. Rerunning a job makes a new one
  // that is pending.
  void check(const std::string& commit, const std::string& name, const std::string& state,
             const std::string& description = "", const std::string& log = "") const;

  // Oldest first.
  std::vector<Seen> issues() const;
  std::vector<Seen> pulls() const;

  // What has come through the proxy, oldest first: "POST /path". Those that GitHub would not count against a
  // quota end in " (free)". A write is a request that changes something, a push and a GraphQL mutation
  // included.
  Strings requests() const;
  Strings writes() const;
  // The forge carries the next write but `skip` out. Its reply is then dropped, or else held until the client
  // has gone.
  void drop_reply(int skip = 0) const;
  void hold_reply(int skip = 0) const;
  // Whether the write that either named has been carried out.
  bool has_misbehaved() const;
  // Answers every request as this forge does when it is rate limited for so long; or with this status, until
  // it is 0.
  void rate_limit(int seconds) const;
  void fail_with(int status) const;
  // What a stand-in has found wrong with the requests or with its own responses.
  Strings violations() const;

  // Something that only one forge has, by its name in tests/support/forges. Takes a JSON list, and gives
  // JSON.
  std::string special(const std::string& name, const std::string& arguments = "[]") const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drudge::testing
