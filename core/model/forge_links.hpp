// What drudge remembers of a forge: which issue and which pull requests are a Task's, and what it has done
// about them.
#pragma once

#include "model/forge.hpp"

namespace drudge {

struct IssueLink {
  ProjectId project_id = 0;
  // The repository's path in the project.
  std::string repository;
  int number = 0;
  std::string url;
  // Nothing once the Task has been removed.
  std::optional<TaskId> task_id;
  bool is_open = true;
  // It had the queue label when it was last looked at, and that has been dealt with.
  bool was_asking = false;
  // It has been queued, or is one of drudge's own, so the automatic rules leave it alone.
  bool was_queued = false;
  // The issue's own time of change, when it was last looked at.
  Instant updated_at;
  // Of the title and body that the Task was given.
  std::string text_hash;
};
BOOST_DESCRIBE_STRUCT(IssueLink, (),
                      (project_id, repository, number, url, task_id, is_open, was_asking, was_queued,
                       updated_at, text_hash))

// `none`: no check has shown up in time.
enum class Ci { waiting, none, passed, failed };
BOOST_DESCRIBE_ENUM(Ci, waiting, none, passed, failed)
inline bool is_green(Ci ci) { return ci == Ci::passed || ci == Ci::none; }

// What became of a thread, a review or a comment. An `open` one still stands, and no agent is on it.
enum class Handling { ignored, open, taken, closed };
BOOST_DESCRIBE_ENUM(Handling, ignored, open, taken, closed)

struct Remark {
  Handling handling = Handling::ignored;
  // Of a thread: the last comment that has been read.
  std::string read_to;
  bool is_bot = false;
  // The head at which an agent was given it.
  Commit head;
};
BOOST_DESCRIBE_STRUCT(Remark, (), (handling, read_to, is_bot, head))

// A pull request ends as `dropped` when its Task is rerun, and as `settled` when nothing is left to do about
// it.
enum class Care { watched, dropped, merged, settled };
BOOST_DESCRIBE_ENUM(Care, watched, dropped, merged, settled)

struct PullLink {
  TaskId task_id;
  std::string repository;
  // Its name on the forge.
  std::string branch;
  // 0 between the first push and the opening.
  int number = 0;
  std::string url;
  Care care = Care::watched;
  forge::State state = forge::State::open;
  // Someone else opened it.
  bool tracked = false;
  bool from_fork = false;
  // For a tracked one, in place of merge.policy.
  bool auto_merge = false;
  std::string text_hash;

  // These are about the head that was pushed last.
  Instant pushed_at;
  Ci ci = Ci::waiting;
  std::optional<Instant> green_since;
  // The runs of checks that were started again, and the names of their checks.
  std::map<std::string, std::string> reruns;
  bool enqueued = false;
  int merge_tries = 0;

  // How often it has been brought up to date since it was accepted.
  int updates = 0;
  // By "thread:ID", "review:ID" or "comment:ID".
  std::map<std::string, Remark> remarks;

  void start_over(Instant time) {
    pushed_at = time;
    ci = Ci::waiting;
    green_since.reset();
    reruns.clear();
    enqueued = false;
    merge_tries = 0;
  }
};
BOOST_DESCRIBE_STRUCT(PullLink, (),
                      (task_id, repository, branch, number, url, care, state, tracked, from_fork, auto_merge,
                       text_hash, pushed_at, ci, green_since, reruns, enqueued, merge_tries, updates,
                       remarks))

// A Task's status comment and labels, as they were last sent.
struct Display {
  TaskId task_id;
  std::string repository;
  forge::On on = forge::On::issue;
  int number = 0;
  std::string comment_id;
  std::string text;
  Strings labels;
  // The comments that have been taken as answers, or passed over.
  Strings heard;
};
BOOST_DESCRIBE_STRUCT(Display, (), (task_id, repository, on, number, comment_id, text, labels, heard))

// `sent` means that its result is not known.
enum class EffectState { pending, sent, published };
BOOST_DESCRIBE_ENUM(EffectState, pending, sent, published)

// Something to be done on a forge, on record before it is done.
struct Effect {
  std::string key;
  EffectState state = EffectState::pending;
  // Of a comment that `forge publish` has queued: where it goes, and its text.
  std::string repository;
  int number = 0;
  std::string body;
  std::string result;
  Instant sent_at;
};
BOOST_DESCRIBE_STRUCT(Effect, (), (key, state, repository, number, body, result, sent_at))

// One forge, which all projects on it share.
struct ForgeHealth {
  std::string url;
  // No request is made before this.
  Instant blocked_until;
  forge::Signature signature;
};
BOOST_DESCRIBE_STRUCT(ForgeHealth, (), (url, blocked_until, signature))

struct Poll {
  ProjectId project_id = 0;
  Instant next_at;
  // The project's Tasks have been shown on the forge up to this event.
  std::int64_t seen_event = 0;
  // The forges of its repositories.
  Strings urls;
  // Why the last one failed, and since when they have.
  std::optional<forge::Trouble> trouble;
  Instant troubled_since;

  // Whether a person who waits may expect the forge to answer again.
  bool is_worth_waiting(Instant time, Duration patience) const {
    return !trouble || trouble->kind == forge::TroubleKind::rate_limited ||
           (trouble->kind == forge::TroubleKind::unavailable && time < troubled_since + patience);
  }
};
BOOST_DESCRIBE_STRUCT(Poll, (), (project_id, next_at, seen_event, urls, trouble, troubled_since))

}  // namespace drudge
