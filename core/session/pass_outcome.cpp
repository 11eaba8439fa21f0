#include "session/pass_outcome.hpp"

#include <algorithm>

#include "ledger/passes.hpp"
#include "ledger/sessions.hpp"
#include "model/lifecycle.hpp"
#include "session/answering.hpp"
#include "session/owed_pass.hpp"
#include "session/parts.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

// A pass that keeps killing its supervisor must not run for ever.
constexpr int most_interruptions = 3;

bool is_cut_short(const Ledger& ledger, const Session& session, const Task& task) {
  if (session.outcome != Outcome::interrupted) {
    const Cause cause = RunDirectory{session.run_dir}.read_ending().value_or(Ending{}).cause;
    // A stop that leaves the Task where it is would otherwise be undone at once.
    return session.refusal || cause == Cause::ceiling ||
           (cause == Cause::stopped && task.phase != session.phase_before);
  }
  int in_a_row = 0;
  for (const Session& other : sessions_of(ledger, task.id))
    in_a_row = other.id == session.id || other.outcome == Outcome::interrupted ? in_a_row + 1 : 0;
  return in_a_row < most_interruptions;
}

RawJson with_terms(const Pass& pass) {
  auto judgement = json::decode<Judgement>(pass.answer.text);
  for (TermVerdict& verdict : judgement.verdicts) verdict.term = pass.terms.at(verdict.number - 1);
  return {json::encode(judgement)};
}

// A run directory that has lost its answer must not keep the Session from being closed.
void take_answer(Pass& pass, const RunDirectory& directory) try {
  pass.answer = {json::write(json::parse(read_file(answer_file(directory)), "its answer"))};
  if (pass.kind == SessionKind::judge) pass.answer = with_terms(pass);
  pass.state = PassState::done;
} catch (const std::exception& error) {
  pass.answer = {};
  pass.state = PassState::failed;
  pass.error = full_text(error);
}

}  // namespace

void send_findings_back(const Pass& pass, Task& task, int attempt_limit) {
  const std::vector<Finding> serious = serious_findings(audit_of(pass));
  if (serious.empty() || (task.phase != Phase::verifying && task.status != Status::review)) return;
  if (pass.by_person) task.attempts = task.stagnant = 0;
  if (!has_attempts_left(task, attempt_limit)) return;
  send_back(task,
            {.kind = SessionKind::fix,
             .problem = "an audit of the work has " + count_of(std::ssize(serious), "blocking finding"),
             .output = findings_in_words(serious)},
            Phase::checks_failed, attempt_limit);
}

void record_outcome(Transaction& transaction, const Session& session, Task& task, const Changes& changes) {
  Pass pass = pass_of(transaction.ledger(), session.id);
  if (session.outcome != Outcome::finished) {
    pass.state = is_cut_short(transaction.ledger(), session, task) ? PassState::cut_short : PassState::failed;
    pass.error = session.error;
  } else {
    take_answer(pass, RunDirectory{session.run_dir});
  }
  if (pass.state != PassState::done) return save_pass(transaction, pass);
  if (pass.kind == SessionKind::audit && pass.fix && pass.is_current(task, changes))
    send_findings_back(pass, task, session.attempt_limit);
  if (pass.kind == SessionKind::split && task.is_open())
    add_parts(transaction, task, json::decode<Split>(pass.answer.text), pass);
  save_pass(transaction, pass);
  if (task.phase == Phase::awaiting_decision || task.phase == Phase::no_changes)
    tell_objections(passes_of(transaction.ledger(), task.id), task, changes);
}

}  // namespace drudge
