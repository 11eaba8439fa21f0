#include "pipeline/decide.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/tasks.hpp"
#include "model/actions.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/adrs.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/control.hpp"
#include "pipeline/merge.hpp"
#include "pipeline/review.hpp"

namespace drudge {
namespace {

constexpr std::size_t shortest_commit_name = 4;

void check_head(const Task& task, const Changes& changes, const std::string& head) {
  const auto is_a_head = [&](const std::string& name) {
    return name.size() >= shortest_commit_name && std::ranges::any_of(changes, [&](const Change& change) {
             return change.head.text.starts_with(name);
           });
  };
  const Strings names = split(lower(head), ',');
  if (std::ranges::all_of(names, is_a_head)) return;
  Strings heads;
  for (const Change& change : changes) heads.push_back(abbreviated(change.head));
  throw Conflict{fmt::format("cannot decide {} for the head {}: its head is {}", task.id, head,
                             heads.empty() ? "none" : join(heads, ", ")),
                 Hint{fmt::format("look again with: drudge task diff {}", task.id)}};
}

}  // namespace

void check_decision(const Site& site, const Task& task, const DecisionRequest& request) {
  const Action action = request.verdict == Verdict::accept  ? Action::accept
                        : request.verdict == Verdict::retry ? Action::retry
                                                            : Action::cancel;
  if (!allows(task, action)) refuse_in_state(name_of(request.verdict), task);
  if (const auto cancelled =
          request.verdict == Verdict::retry ? cancelled_dependency(site.ledger, task.id) : std::nullopt) {
    throw Conflict{fmt::format("cannot retry {}: it depends on {}, which was cancelled", task.id, *cancelled),
                   Hint{fmt::format("first run: drudge task edit {} --unblock {}", task.id, *cancelled)}};
  }
  if (!request.head.empty()) check_head(task, changes_of(site.ledger, task.id), request.head);
}

void decide(Site& site, const TaskId& id, const DecisionRequest& request) {
  if (request.verdict == Verdict::cancel) return cancel_task(site, id, request.actor, request.reason);
  const TaskLock lock{site.ledger, id};
  Task task = settle(site, lock, id);
  check_decision(site, task, request);
  if (task.status == Status::accepted) return rejoin_line(site, lock, id);
  Changes changes = changes_of(site.ledger, id);
  if (request.verdict == Verdict::accept && !changes.empty() &&
      yield_to_person(site, get_project(site.ledger, *task.project_id).root, task, changes)) {
    throw Conflict{fmt::format("cannot accept {}: {}", id, task.reason),
                   Hint{"to check the new commits, run: " + next_command(task)}};
  }
  if (request.verdict == Verdict::accept) check_adr_gate(site, task, changes);
  Transaction transaction{site.ledger};
  if (request.verdict == Verdict::accept) {
    accept(transaction, task, changes, request.actor, request.reason);
  } else {
    prepare_resume(task, request.reason);
    task.move_to(Phase::queued);
    record_decision(transaction, task, changes,
                    {.decision = Verdict::retry, .actor = request.actor, .reason = request.reason});
  }
  transaction.commit();
}

}  // namespace drudge
