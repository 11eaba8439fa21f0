// What a forge says of its issues and pull requests, in the same words for every forge. docs/plugins.md
// describes the fields.
#pragma once

#include "model/change.hpp"

namespace drudge::forge {

struct Authored {
  // A bot's login is given without any "[bot]".
  std::string author;
  bool is_bot = false;
  std::string body;
  Instant created_at;
};
BOOST_DESCRIBE_STRUCT(Authored, (), (author, is_bot, body, created_at))

struct Comment : Authored {
  std::string id;
};
BOOST_DESCRIBE_STRUCT(Comment, (Authored), (id))

// Some forges number issues and pull requests apart.
enum class On { issue, pull };
BOOST_DESCRIBE_ENUM(On, issue, pull)

enum class State { open, closed, merged };
BOOST_DESCRIBE_ENUM(State, open, closed, merged)

// An issue, or a pull request as a list gives it.
struct Item : Authored {
  int number = 0;
  std::string url;
  std::string title;
  State state = State::open;
  Strings labels;
  Instant updated_at;
};
BOOST_DESCRIBE_STRUCT(Item, (Authored), (number, url, title, state, labels, updated_at))

struct IssueDetail : Item {
  // Who last added the label that was asked about; empty when that cannot be told.
  std::string labelled_by;
  // Whether the title or the body may have changed since then.
  bool edited_since = false;
};
BOOST_DESCRIBE_STRUCT(IssueDetail, (Item), (labelled_by, edited_since))

// `stopped` did not run to its end: it was cancelled, could not start, or waits for a person.
enum class CheckState { pending, passed, skipped, failed, stopped };
BOOST_DESCRIBE_ENUM(CheckState, pending, passed, skipped, failed, stopped)

struct Check {
  // Of this one run of it: a rerun has another.
  std::string id;
  std::string name;
  CheckState state = CheckState::pending;
  std::string description;
  std::string url;
  bool has_log = false;
  bool can_rerun = false;
};
BOOST_DESCRIBE_STRUCT(Check, (), (id, name, state, description, url, has_log, can_rerun))

enum class Stance { commented, approved, changes_requested };
BOOST_DESCRIBE_ENUM(Stance, commented, approved, changes_requested)

struct Review : Comment {
  Stance stance = Stance::commented;
};
BOOST_DESCRIBE_STRUCT(Review, (Comment), (stance))

struct Thread {
  std::string id;
  bool resolved = false;
  std::string path;
  int line = 0;
  // Oldest first.
  std::vector<Comment> comments;
};
BOOST_DESCRIBE_STRUCT(Thread, (), (id, resolved, path, line, comments))

struct Pull : Item {
  Commit head;
  std::string branch;
  std::string base;
  bool from_fork = false;
  bool draft = false;
  Commit merge_commit;
  std::string merged_by;
  // The forge thinks so, and may be out of date or still checking.
  bool conflicts = false;
  // The forge will not merge it until it holds the newest base.
  bool behind = false;
  // What the forge's rules still want from people, such as an approval, in words; empty when nothing.
  std::string needs;
  bool has_merge_queue = false;
  bool in_merge_queue = false;
  // The latest run of each check of `head`.
  std::vector<Check> checks;
  Strings required_checks;
  // Submitted and not dismissed, oldest first.
  std::vector<Review> reviews;
  std::vector<Thread> threads;
  // Its conversation, oldest first, without what the forge itself writes there.
  std::vector<Comment> comments;
};
BOOST_DESCRIBE_STRUCT(Pull, (Item),
                      (head, branch, base, from_fork, draft, merge_commit, merged_by, conflicts, behind,
                       needs, has_merge_queue, in_merge_queue, checks, required_checks, reviews, threads,
                       comments))

struct Release {
  std::string tag;
  std::string name;
  std::string url;
  bool draft = false;
  Instant published_at;
};
BOOST_DESCRIBE_STRUCT(Release, (), (tag, name, url, draft, published_at))

// `again` is worth another try in a moment, and `refused` is not.
enum class MergeResult { merged, queued, head_moved, again, refused };
BOOST_DESCRIBE_ENUM(MergeResult, merged, queued, head_moved, again, refused)

// What is left of the quota that is nearest to its end.
struct Rate {
  std::int64_t remaining = 0;
  std::int64_t limit = 0;
  Instant reset_at;
};
BOOST_DESCRIBE_STRUCT(Rate, (), (remaining, limit, reset_at))

// After `unavailable`, a write may or may not have happened. After the others it has not.
enum class TroubleKind { unavailable, rate_limited, auth, not_found, rejected };
BOOST_DESCRIBE_ENUM(TroubleKind, unavailable, rate_limited, auth, not_found, rejected)

struct Trouble {
  TroubleKind kind = TroubleKind::unavailable;
  std::string message;
  std::optional<Instant> retry_at;
};
BOOST_DESCRIBE_STRUCT(Trouble, (), (kind, message, retry_at))

// How a webhook shows that it knows the secret: the header holds `prefix`, and then the secret itself or the
// body's HMAC-SHA256 in hexadecimal.
struct Signature {
  std::string header;
  std::string prefix;
  bool hmac = true;
};
BOOST_DESCRIBE_STRUCT(Signature, (), (header, prefix, hmac))

}  // namespace drudge::forge
