#include "model/lifecycle.hpp"

#include <algorithm>

#include "model/actions.hpp"
#include "util/error.hpp"

namespace drudge {

std::string next_command(const Task& task) {
  const auto command = [&](std::string_view verb, std::string_view rest = "") {
    return fmt::format("drudge task {} {}{}", verb, task.id, rest);
  };
  if (task.phase == Phase::taken) return command("handback");
  if (task.phase == Phase::question) return command("resume", " --message ANSWER");
  if (task.is_under_way() || task.phase == Phase::waiting_blocker || task.phase == Phase::waiting_forge ||
      task.phase == Phase::ci_running)
    return command("status");
  if (task.phase == Phase::ci_failed || (task.candidate_of && task.status == Status::review))
    return command("resume");
  if (task.phase == Phase::dependency) return command("decide", " retry");
  if (task.status <= Status::ready && (!task.project_id || !task.owner.empty())) {
    return fmt::format("drudge session start {} --owner {}", task.id,
                       task.owner.empty() ? "NAME" : shell_words({task.owner}));
  }
  switch (task.status) {
    case Status::inbox:
    case Status::ready: return command("run");
    case Status::review:
    case Status::accepted: return command("decide", " accept");
    case Status::blocked:
      return task.project_id && task.owner.empty() ? command("resume") : command("decide", " retry");
    default: return {};
  }
}

void refuse_in_state(std::string_view action, const Task& task) {
  const std::string next = next_command(task);
  throw Conflict{fmt::format("cannot {} {}: it is {}", action, task.id, task.state()),
                 Hint{next.empty() ? "add a new task for further work" : "run: " + next}};
}

void queue(Task& task) {
  if (!allows(task, Action::queue)) refuse_in_state("queue", task);
  task.move_to(Phase::queued);
}

void check_can_run(const Task& task) {
  if (!allows(task, Action::run)) refuse_in_state("run", task);
}

void prepare_resume(Task& task, std::string_view message) {
  if (!allows(task, Action::resume)) refuse_in_state("resume", task);
  task.attempts = task.stagnant = 0;
  if (!task.order && (task.status == Status::review || !message.empty())) {
    task.order =
        Order{.kind = task.status == Status::review ? SessionKind::feedback : SessionKind::implement};
  }
  if (message.empty() || contains(task.order->message, message)) return;
  task.order->message += fmt::format("{}{}", task.order->message.empty() ? "" : "\n\n", message);
}

void prepare_rerun(Task& task, const Sessions& sessions) {
  if (!allows(task, Action::rerun, sessions.size())) refuse_in_state("rerun", task);
  task.attempts = task.stagnant = 0;
  task.order.reset();
  task.conversation.reset();
  task.summary.clear();
}

void stop(Task& task, std::string_view actor) {
  if (!allows(task, Action::stop)) refuse_in_state("stop", task);
  task.move_to(Phase::stopped, fmt::format("stopped by {}; the work so far is kept", actor));
}

void cancel(Task& task, std::string_view why) {
  if (!allows(task, Action::cancel)) refuse_in_state("cancel", task);
  task.move_to(Phase::aborted, std::string{why});
}

void take(Task& task, std::string_view actor) {
  if (!allows(task, Action::take)) refuse_in_state("take", task);
  task.move_to(Phase::taken, fmt::format("{} has it", actor));
}

void hand_back(Task& task, const Changes& changes) {
  if (!allows(task, Action::handback)) refuse_in_state("hand back", task);
  task.attempts = task.stagnant = 0;
  if (!std::ranges::any_of(changes, &Change::has_work)) {
    return task.move_to(Phase::queued, "handed back with no commits");
  }
  task.order.reset();
  task.move_to(Phase::verifying);
}

bool wants(const Task& task, const Session& session) {
  const bool has_stepped_in =
      task.phase != session.phase_before &&
      (task.phase == Phase::stopped || task.phase == Phase::taken || task.phase == Phase::aborted);
  return task.is_under_way() || (session.is_read_only() && !has_stepped_in);
}

bool has_attempts_left(const Task& task, int attempt_limit) {
  return attempt_limit == 0 || task.attempts < attempt_limit;
}

void send_back(Task& task, Order order, Phase blocked, int attempt_limit) {
  if (has_attempts_left(task, attempt_limit)) {
    task.move_to(Phase::retrying, order.problem);
  } else {
    task.move_to(blocked, fmt::format("{}, and no attempt is left (limits.attempts is {})", order.problem,
                                      attempt_limit));
  }
  if (task.order) order.message = task.order->message;
  task.order = std::move(order);
}

}  // namespace drudge
