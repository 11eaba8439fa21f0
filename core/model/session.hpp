// One go at a Task, and how it ended.
#pragma once

#include "model/agent_event.hpp"
#include "model/ceiling.hpp"
#include "model/change.hpp"
#include "model/task.hpp"

namespace drudge {

// `needs_babysitting` is computed for a working Session, and never stored.
enum class Outcome { working, needs_babysitting, finished, failed, never_got_going, stopped, interrupted };
BOOST_DESCRIBE_ENUM(Outcome, working, needs_babysitting, finished, failed, never_got_going, stopped,
                    interrupted)

// What a check runs on: the Task's head, the commit that would become the base, or the base without the work.
enum class Subject { head, candidate, base };
BOOST_DESCRIBE_ENUM(Subject, head, candidate, base)

struct Session : Spend {
  SessionId id;
  TaskId task_id;
  // From 1 within its Task.
  int number = 0;
  SessionKind kind = SessionKind::implement;
  Outcome outcome = Outcome::working;
  std::string harness;
  // The model that was asked for; empty for the harness's own choice.
  std::string model;
  std::string agent_session_id;
  fs::path run_dir;
  std::optional<int> slot;
  std::optional<int> supervisor_pid;
  std::optional<int> exit_code;
  int turns = 0;
  Duration duration{};
  std::string last_message;
  // Why it failed or never got going.
  std::string error;
  std::optional<RefusalKind> refusal;
  // How much of its events file has been counted.
  std::int64_t metered_to = 0;
  std::map<std::string, Spend> by_model;
  // The ceilings that it runs under, and the cost up to which it may go without asking again.
  std::vector<Ceiling> ceilings;
  Money allowance;
  // The scheduler began this round of work, not a person.
  bool dispatched = false;
  Instant started_at;
  std::optional<Instant> ended_at;

  // An outside worker's. `progress` is the hash of its last evidence, and `stagnant` counts repeats in a row.
  std::string owner;
  std::optional<Instant> lease_until;
  std::string progress;
  int stagnant = 0;

  // Close-out works from these, so it needs no settings file.
  std::optional<Phase> phase_before;
  int attempt_limit = 0;
  Strings attribution;
  std::optional<Subject> subject;
  Commits checked;
  // What its workspace held is on record, so the workspace may be cleaned.
  bool collected = false;
  // Of the template that its prompt was made from.
  std::string prompt_version;

  bool is_check() const { return kind == SessionKind::check; }
  bool runs_agent() const { return kind != SessionKind::check && kind != SessionKind::outside; }
  bool is_read_only() const { return is_pass(kind); }
  bool writes() const { return runs_agent() && !is_read_only(); }
};
BOOST_DESCRIBE_STRUCT(Session, (Spend),
                      (id, task_id, number, kind, outcome, harness, model, agent_session_id, run_dir, slot,
                       supervisor_pid, exit_code, turns, duration, last_message, error, refusal, metered_to,
                       by_model, ceilings, allowance, dispatched, started_at, ended_at, owner, lease_until,
                       progress, stagnant, phase_before, attempt_limit, attribution, subject, checked,
                       collected, prompt_version))

// So many repeats in a row, of evidence or of repairs that change nothing, block a Task.
constexpr int most_stagnant = 2;

using Sessions = std::vector<Session>;

Spend total_spend(const Sessions& sessions);

// Why a supervisor ended its Session. `exited` is a process's own end, and `error` is drudge's own failure.
enum class Cause { exited, stopped, no_output, out_of_time, too_much_output, out_of_budget, ceiling, error };
BOOST_DESCRIBE_ENUM(Cause, exited, stopped, no_output, out_of_time, too_much_output, out_of_budget, ceiling,
                    error)

// The supervisor's record. A Session that has none was interrupted.
struct Ending {
  Stage stage = Stage::workspace;
  Cause cause = Cause::exited;
  int exit_code = 0;
  // What happened, in words; empty when all went well.
  std::string problem;
  // The part of the last command's output that explains its failure.
  std::string output;
  Duration elapsed{};

  bool is_clean() const { return cause == Cause::exited && exit_code == 0; }
};
BOOST_DESCRIBE_STRUCT(Ending, (), (stage, cause, exit_code, problem, output, elapsed))

}  // namespace drudge
