#include "model/conclusion.hpp"

#include "model/lifecycle.hpp"

namespace drudge {
namespace {

// A check that keeps killing its supervisor, say by using all memory, must not run for ever.
constexpr int most_interrupted_checks = 3;
// What `git commit` exits with when a hook says no. Its own failures give 128.
constexpr int rejected_by_hook = 1;

std::string with_output(const Ending& ending) {
  return ending.output.empty() ? ending.problem
                               : fmt::format("{}:\n{}", ending.problem, clip(ending.output, 1500));
}

std::string refusal_in_words(const Session& session, const event::Refusal& refusal) {
  return fmt::format("{} was refused ({}){}{}", session.harness, name_of(refusal.kind),
                     refusal.reset_at ? " until " + local_time(*refusal.reset_at) : "",
                     refusal.message.empty() ? "" : ": " + clip(refusal.message, 500));
}

class Conclusion {
 public:
  Conclusion(Session& session, Task& task, const Findings& findings)
      : session_{session}, task_{task}, findings_{findings}, digest_{findings.digest} {}

  void of_agent() {
    if (!task_.order) task_.order.emplace();
    if (!findings_.ending) {
      return use_attempt(
          Outcome::interrupted, Phase::queued,
          interruption() + (findings_.work_is_stranded ? "; its work is on a machine that is out of reach"
                                                       : "; the work so far is kept"));
    }
    const Ending& ending = *findings_.ending;
    if (ending.cause == Cause::stopped) return end(Outcome::stopped, Phase::stopped, ending.problem);
    if (ending.stage < Stage::agent) return could_not_start(with_output(ending));
    if (ending.stage == Stage::commit) return after_finishing(ending);
    if (digest_.refusal) {
      --task_.attempts;
      session_.refusal = digest_.refusal->kind;
      return end(Outcome::never_got_going, Phase::queued, refusal_in_words(session_, *digest_.refusal));
    }
    if (digest_.result && digest_.result->unknown_conversation && task_.conversation) {
      --task_.attempts;
      task_.conversation.reset();
      return end(Outcome::never_got_going, Phase::retrying, "the agent no longer has the conversation");
    }
    switch (ending.cause) {
      case Cause::no_output:
        return use_attempt(Outcome::never_got_going, session_.phase_before, with_output(ending));
      case Cause::out_of_time:
      case Cause::out_of_budget: return end(Outcome::stopped, Phase::budget, ending.problem);
      case Cause::ceiling: --task_.attempts; return end(Outcome::stopped, Phase::queued, ending.problem);
      case Cause::too_much_output: return end(Outcome::stopped, Phase::failed, ending.problem);
      case Cause::error: return end(Outcome::failed, Phase::tool, ending.problem);
      default: break;
    }
    if (!findings_.questions.empty()) return ask();
    end(Outcome::failed, Phase::failed, with_output(ending));
  }

  void of_check(Changes& changes) {
    if (!findings_.ending) {
      const bool again = findings_.interrupted_checks + 1 < most_interrupted_checks;
      return end(
          Outcome::interrupted, again ? task_.phase : Phase::tool,
          findings_.stream_dropped ? "the stream of its check dropped" : "the supervisor of its check died");
    }
    const Ending& ending = *findings_.ending;
    if (ending.cause == Cause::stopped) return end(Outcome::stopped, Phase::stopped, ending.problem);
    if (session_.subject == Subject::base) return after_checking_base(ending);
    if (ending.cause == Cause::error) return end(Outcome::never_got_going, Phase::tool, ending.problem);
    if (!ending.is_clean()) return after_failed_check(ending, changes);
    session_.outcome = Outcome::finished;
    for (Change& change : changes) {
      const auto checked = session_.checked.find(change.repository);
      if (checked == session_.checked.end()) continue;
      if (checked->second == change.head) change.verified = change.head;
      if (checked->second == change.candidate) change.candidate_verified = true;
    }
  }

  void of_pass() {
    if (!findings_.ending) return end_pass(Outcome::interrupted, interruption());
    const Ending& ending = *findings_.ending;
    if (ending.cause == Cause::stopped) return end_pass(Outcome::stopped, ending.problem, Phase::stopped);
    if (ending.cause == Cause::ceiling) return end_pass(Outcome::stopped, ending.problem, Phase::queued);
    if (digest_.refusal) {
      session_.refusal = digest_.refusal->kind;
      return end_pass(Outcome::never_got_going, refusal_in_words(session_, *digest_.refusal), Phase::queued);
    }
    if (ending.stage < Stage::agent || ending.cause == Cause::no_output)
      return end_pass(Outcome::never_got_going, with_output(ending));
    if (ending.is_clean() && ending.problem.empty()) return end_pass(Outcome::finished, "");
    const bool met_a_limit = ending.cause != Cause::exited && ending.cause != Cause::error;
    end_pass(met_a_limit ? Outcome::stopped : Outcome::failed, with_output(ending));
  }

 private:
  std::string interruption() const {
    return findings_.stream_dropped ? "its stream dropped" : "its supervisor died";
  }

  // Only a Task that is under way for the sake of this pass leaves its phase, to wait.
  void end_pass(Outcome outcome, const std::string& why, std::optional<Phase> waits_in = {}) {
    session_.outcome = outcome;
    session_.error = why;
    if (waits_in && task_.is_under_way() && task_.phase == session_.phase_before)
      task_.move_to(waits_in, why);
  }

  void end(Outcome outcome, std::optional<Phase> phase, const std::string& why) {
    session_.outcome = outcome;
    session_.error = why;
    task_.move_to(phase, why);
  }

  void use_attempt(Outcome outcome, std::optional<Phase> phase, const std::string& why) {
    if (has_attempts_left(task_, session_.attempt_limit)) return end(outcome, phase, why);
    end(outcome, Phase::failed,
        fmt::format("no attempt is left (limits.attempts is {}): {}", session_.attempt_limit, why));
  }

  // A person who asked for the Session sees the error. With nobody there, going back would only repeat it.
  void could_not_start(const std::string& why) {
    --task_.attempts;
    const bool automatic = session_.dispatched || status_of(session_.phase_before) == Status::in_progress;
    end(Outcome::never_got_going, automatic ? Phase::tool : session_.phase_before, why);
  }

  void ask() {
    session_.outcome = Outcome::finished;
    task_.order = Order{.problem = "you asked the questions below, and stopped for an answer",
                        .output = findings_.questions,
                        .merge_base = task_.order->merge_base};
    task_.move_to(Phase::question, findings_.questions);
  }

  void after_finishing(const Ending& ending) {
    if (!findings_.questions.empty()) return ask();
    if (ending.is_clean()) {
      session_.outcome = Outcome::finished;
      session_.stagnant = task_.stagnant =
          session_.kind == SessionKind::fix && findings_.changed_nothing ? task_.stagnant + 1 : 0;
      task_.order.reset();
      return task_.move_to(Phase::verifying);
    }
    if (ending.cause != Cause::exited || ending.exit_code != rejected_by_hook) {
      return end(Outcome::failed, Phase::tool, with_output(ending));
    }
    session_.outcome = Outcome::failed;
    session_.error = ending.problem;
    const bool merging = task_.order->merge_base;
    send_back(task_,
              {.kind = merging ? task_.order->kind : SessionKind::fix,
               .problem = ending.problem,
               .output = ending.output,
               .merge_base = merging},
              merging ? Phase::conflict : Phase::checks_failed, session_.attempt_limit);
  }

  void after_failed_check(const Ending& ending, Changes& changes) {
    session_.outcome = Outcome::failed;
    session_.error = ending.problem;
    session_.last_message = ending.output;
    const bool with_base = session_.subject == Subject::candidate;
    Order order{.kind = SessionKind::fix,
                .problem = with_base ? "with the base merged in, " + ending.problem : ending.problem,
                .output = ending.output,
                .merge_base = with_base};
    for (Change& change : changes) change.drop_candidate();
    if (has_attempts_left(task_, session_.attempt_limit)) {
      send_back(task_, order, Phase::checks_failed, session_.attempt_limit);
      if (task_.stagnant >= most_stagnant) {
        task_.move_to(Phase::no_progress, fmt::format("{}, and the last {} repairs changed nothing",
                                                      order.problem, task_.stagnant));
      }
      return;
    }
    // An order on a verifying Task asks for a check of the base, so that the reason can say whose fault it
    // is.
    task_.move_to(Phase::verifying, order.problem);
    task_.order = std::move(order);
  }

  void after_checking_base(const Ending& ending) {
    session_.outcome = ending.is_clean() ? Outcome::finished : Outcome::failed;
    session_.error = ending.problem;
    task_.move_to(Phase::checks_failed,
                  fmt::format("{}, and no attempt is left (limits.attempts is {})",
                              task_.order.value_or(Order{}).problem, session_.attempt_limit));
    if (!ending.is_clean() && ending.cause != Cause::error)
      task_.reason += "; the base fails too: " + ending.problem;
  }

  Session& session_;
  Task& task_;
  const Findings& findings_;
  const Digest& digest_;
};

void remember_conversation(const Session& session, Task& task, const Findings& findings) {
  const Digest& digest = findings.digest;
  if (digest.result && digest.result->unknown_conversation) return;
  const bool same = task.conversation && task.conversation->harness == session.harness &&
                    (digest.conversation.empty() || digest.conversation == task.conversation->id);
  if (!same && digest.conversation.empty()) return;
  if (!same) task.conversation = Conversation{session.harness, digest.conversation, {}, findings.workspace};
  if (!digest.state.text.empty()) task.conversation->state = digest.state;
}

}  // namespace

void conclude(Session& session, Task& task, Changes& changes, const Findings& findings) {
  if (findings.ending) {
    session.duration = findings.ending->elapsed;
    if (findings.ending->cause != Cause::error) session.exit_code = findings.ending->exit_code;
  }
  if (session.is_read_only()) return Conclusion{session, task, findings}.of_pass();
  if (session.runs_agent()) remember_conversation(session, task, findings);
  if (!task.is_under_way()) {
    session.outcome = Outcome::stopped;
    if (session.runs_agent() && !task.order) task.order.emplace();
    return;
  }
  Conclusion conclusion{session, task, findings};
  session.is_check() ? conclusion.of_check(changes) : conclusion.of_agent();
}

}  // namespace drudge
