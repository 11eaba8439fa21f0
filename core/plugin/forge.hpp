// A forge plugin, typed. docs/plugins.md describes the requests.
#pragma once

#include <functional>

#include "model/forge.hpp"
#include "plugin/loader.hpp"
#include "util/error.hpp"

namespace drudge {

struct ForgeTraits {
  // The maker's own service, which needs no [[credentials]]: its address, and where its token is looked for.
  std::string public_url;
  Strings token_variables;
  Strings token_command;
  // With the token as its password, git can push over HTTP.
  std::string git_user;
  // The ref of a pull request's head, with {{number}}.
  std::string pull_ref;
  // Where a repository keeps its template for pull requests, in order.
  Strings templates;
  // Of a comment or a description, in bytes.
  std::int64_t longest_text = 60000;
  std::vector<MergeMethod> methods;
  bool reruns = false;
  // It can reply in a thread, and resolve it.
  bool resolves_threads = false;
  forge::Signature signature;
};
BOOST_DESCRIBE_STRUCT(ForgeTraits, (),
                      (public_url, token_variables, token_command, git_user, pull_ref, templates,
                       longest_text, methods, reruns, resolves_threads, signature))

// One repository on one forge. Every request carries it.
struct ForgeAddress {
  // Of its web pages, with no slash at the end.
  std::string url;
  // "owner/name", or a longer path where the forge has groups in groups.
  std::string repository;
  std::string token;
  fs::path ca_file;
  // A private directory, for this forge and this token, that lasts from call to call.
  fs::path cache;
};
BOOST_DESCRIBE_STRUCT(ForgeAddress, (), (url, repository, token, ca_file, cache))

// What every call of a Forge throws when the forge does not do as asked.
struct ForgeFailure : Error {
  explicit ForgeFailure(forge::Trouble what, Hint next_step = {})
      : Error{ErrorKind::outside, what.message, std::move(next_step)}, trouble{std::move(what)} {}
  // It says nothing about the thing that was asked for, and holds for every other request too.
  bool is_general() const { return trouble.kind < forge::TroubleKind::not_found; }
  // The same request may succeed later, with nothing put in order.
  bool is_passing() const { return trouble.kind < forge::TroubleKind::auth; }

  forge::Trouble trouble;
};

ForgeTraits describe_forge(const Plugin& plugin);

struct PullText {
  std::string title;
  std::string body;
};
BOOST_DESCRIBE_STRUCT(PullText, (), (title, body))

// What is not set stays as it is.
struct PullEdit {
  std::optional<PullText> text;
  // Ends its being a draft.
  bool ready = false;
  bool close = false;
  // Takes it out of the merge queue, if it is in one.
  bool dequeue = false;
};
BOOST_DESCRIBE_STRUCT(PullEdit, (), (text, ready, close, dequeue))

struct MergeAnswer {
  forge::MergeResult result = forge::MergeResult::again;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(MergeAnswer, (), (result, message))

class Forge {
 public:
  // `before` runs ahead of each call, and may throw to prevent it. `after` gets what the call showed of the
  // quota, and its trouble.
  struct Watch {
    std::function<void()> before;
    std::function<void(const std::optional<forge::Rate>&, const std::optional<forge::Trouble>&)> after;
  };
  Forge(Plugin plugin, ForgeAddress address, Watch watch = {});

  const ForgeAddress& address() const { return address_; }

  // The token's owner.
  std::string whoami() const;
  // Nothing when the token may not ask.
  std::optional<bool> can_write(const std::string& login) const;

  // All that are open, without pull requests.
  std::vector<forge::Item> open_issues() const;
  // The newest hundred that the token's owner made, open or not, read past any cache that could be behind.
  std::vector<forge::Item> own_issues() const;
  forge::IssueDetail issue(int number, const std::string& label = {}) const;
  forge::Item create_issue(const std::string& title, const std::string& body) const;
  void close_issue(int number) const;

  // Oldest first, without what the forge itself writes there.
  std::vector<forge::Comment> comments(forge::On on, int number) const;
  // Returns its id.
  std::string create_comment(forge::On on, int number, const std::string& body) const;
  void edit_comment(forge::On on, int number, const std::string& id, const std::string& body) const;
  // Makes the labels that the repository lacks. Adding one that is there, or removing one that is not, is no
  // error.
  void set_labels(forge::On on, int number, const Strings& add, const Strings& remove) const;

  std::vector<forge::Item> open_pulls() const;
  // The newest from this branch of the repository itself, in any state.
  std::optional<forge::Item> find_pull(const std::string& branch, const std::string& base) const;
  forge::Item create_pull(const std::string& branch, const std::string& base, const PullText& text,
                          bool draft) const;
  void edit_pull(int number, const PullEdit& edit) const;
  // One that does not exist is left out. `fresh` is for just before a merge: no shortcut may stand in for a
  // read.
  std::vector<forge::Pull> pulls(const std::vector<int>& numbers, bool fresh = false) const;
  // Only if its head is `head`. Where the base has a merge queue, it joins that.
  MergeAnswer merge(int number, const Commit& head, MergeMethod method, const PullText& message) const;

  // As valid UTF-8.
  std::string check_log(const std::string& check) const;
  // These three need their ability in the traits.
  void rerun(const std::string& check) const;
  void reply(int number, const std::string& thread, const std::string& body) const;
  void resolve(int number, const std::string& thread) const;

  // The newest fifty.
  std::vector<forge::Release> releases() const;
  bool can_release() const;
  // The forge has the tag already.
  forge::Release create_release(const std::string& tag, const Commit& commit, const std::string& notes,
                                bool prerelease) const;

 private:
  struct Request;
  template <class Result>
  Result send(Request request) const;

  Plugin plugin_;
  ForgeAddress address_;
  Watch watch_;
};

}  // namespace drudge
