// task decide
#include "commands/define.hpp"
#include "commands/follow.hpp"
#include "commands/groups.hpp"
#include "commands/people_only.hpp"
#include "commands/rights.hpp"
#include "commands/task_view.hpp"
#include "ledger/relations.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/decide.hpp"
#include "pipeline/forge/sync.hpp"
#include "pipeline/leases.hpp"
#include "session/liveness.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

struct Decide {
  Strings ids;
  Verdict decision{};
  std::string reason;
  std::string head;
  bool detach = false;
};
BOOST_DESCRIBE_STRUCT(Decide, (), (ids, decision, reason, head, detach))

// The first Task, and then all of them.
struct Decided : TaskView {
  Verdict decision{};
  std::vector<TaskView> tasks;
  // Tasks whose last dependency this met.
  std::vector<TaskId> unblocked;

  int exit_code() const {
    const auto failed = [](const TaskView& task) { return exit_code_after_waiting(task.status) != 0; };
    return decision == Verdict::accept && std::ranges::any_of(tasks, failed) ? 1 : 0;
  }
};
BOOST_DESCRIBE_STRUCT(Decided, (TaskView), (decision, tasks, unblocked))

std::vector<TaskId> newly_free(const Ledger& ledger, const std::vector<TaskView>& decided) {
  std::vector<TaskId> free;
  for (const TaskView& task : decided) {
    for (const TaskId& id : task.blocks) {
      if (unmet_dependencies(ledger, id).empty() && get_task(ledger, id).status <= Status::ready &&
          std::ranges::count(free, id) == 0)
        free.push_back(id);
    }
  }
  return free;
}

Decided decide_tasks(Context& context, const Decide& given) {
  if (given.decision == Verdict::accept) refuse_agents("accept work");
  if (given.decision == Verdict::accept) require_right(context.caller(), Right::accept, "accept a task");
  if (given.ids.empty()) throw Invalid{"task decide needs a task"};
  Site& site = context.current_site();
  expire_leases(site.ledger);
  const DecisionRequest request{given.decision, context.caller().name, mask_known_secrets(trim(given.reason)),
                                given.head};
  std::vector<Follower> followers;
  for (const std::string& name : given.ids) {
    const Task task = get_task(site.ledger, context.task_id(name));
    check_decision(site, task, request);
    if (std::ranges::count(followers, task.id, &Follower::task) == 0)
      followers.push_back(progress_follower(context, task.id));
  }
  // A forge that has failed gets another chance.
  if (given.decision == Verdict::accept)
    poll_soon(site.ledger, [](const Poll& poll) { return poll.trouble.has_value(); });
  std::exception_ptr failure;
  try {
    for (const Follower& follower : followers) decide(site, follower.task(), request);
  } catch (const Error&) {
    // Those that were accepted before it still merge.
    failure = std::current_exception();
  }
  advance_all(site, Busy::wait);
  if (failure) std::rethrow_exception(failure);
  if (given.decision == Verdict::accept && !given.detach) follow(context, followers);

  std::vector<TaskView> tasks;
  tasks.reserve(followers.size());
  for (const Follower& follower : followers) tasks.push_back(view_task(context, follower.task()));
  return {tasks.front(), given.decision, tasks, newly_free(site.ledger, tasks)};
}

void render_decided(Page& page, const Decided& result) {
  for (const TaskView& task : result.tasks) render_state(page, task);
  if (!result.unblocked.empty()) page.line("Now free to start: " + ids_in_words(result.unblocked));
}

}  // namespace

void add_deciding(Commands& commands) {
  commands.push_back(destructive(define(
      {"task decide",
       "Accept and merge work, send it back to the queue, or cancel it",
       Effects::writes,
       {{"ids", "The tasks", Form::argument},
        {"decision", "accept, retry or cancel", Form::argument},
        {"reason", "Why; on a retry the agent gets it"},
        {"head", "Refuse unless this is the task's head commit; for several repositories, heads with commas"},
        {"detach", "Return once the decision is made, without waiting for the merge"}},
       {"decide"}},
      decide_tasks, render_decided)));
}

}  // namespace drudge
