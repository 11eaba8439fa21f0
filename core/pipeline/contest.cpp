#include "pipeline/contest.hpp"

#include <algorithm>
#include <tuple>

#include "ledger/changes.hpp"
#include "ledger/contests.hpp"
#include "ledger/contexts.hpp"
#include "ledger/events.hpp"
#include "ledger/passes.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/shipping.hpp"
#include "ledger/tasks.hpp"
#include "model/contest.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/passes.hpp"

namespace drudge {
namespace {

constexpr const char* awaits_drudger = "it starts when a Drudger is free";

TaskId free_id(const Ledger& ledger, const Task& parent, const Player& player) {
  const std::string stem =
      fmt::format("{}-{}", parent.id.text.substr(0, 36), slug(player.harness + " " + player.model, 24));
  TaskId id{stem};
  for (int number = 2; last_event_of(ledger, id) != 0; ++number) id = {fmt::format("{}-{}", stem, number)};
  return id;
}

void add_candidate(Transaction& transaction, const Settings& settings, const Task& parent,
                   const Player& player) {
  const Ledger& ledger = transaction.ledger();
  Task candidate{Ticket{played_by(parent, player)}, parent.project_id};
  candidate.id = free_id(ledger, parent, player);
  candidate.candidate_of = parent.id;
  candidate.parent = parent.parent.value_or(parent.id);
  candidate.depends_on = unmet_dependencies(ledger, parent.id);
  candidate.seed_key = parent.is_from_forge() ? fmt::format("{}:{}", parent.seed_key, candidate.id) : "";
  candidate.owner.clear();
  candidate.order = parent.order;
  if (candidate.scope == Strings{parent.id.text}) candidate.scope.clear();
  candidate.move_to(settings.agent.plan_first ? Phase::planning : Phase::retrying, awaits_drudger);
  add_task(transaction, candidate);
  for (const ContextEntry& entry : context_of(ledger, parent.id))
    attach_context(transaction, candidate.id, entry, context_body(ledger, entry.hash));
  const Passes passes = passes_of(ledger, parent.id);
  if (const Pass* plan = latest_done(passes, SessionKind::plan))
    hand_pass_to(transaction, *plan, candidate.id);
}

// Says whether they differed.
bool take_words(Task& candidate, const Task& parent) {
  const auto words = [](auto& task) {
    return std::tie(task.title, task.objective, task.description, task.acceptance, task.acceptance_criteria);
  };
  const bool differ = words(candidate) != words(parent);
  words(candidate) = words(parent);
  return differ;
}

void reopen(Transaction& transaction, Task candidate, const Task& parent, const std::string& message) {
  const bool has_news = take_words(candidate, parent) || !message.empty();
  if (candidate.phase == Phase::comparing && has_news) candidate.move_to(Phase::awaiting_decision);
  if (candidate.status != Status::blocked && candidate.status != Status::review) return;
  prepare_resume(candidate, message);
  if (!candidate.order &&
      std::ranges::any_of(changes_of(transaction.ledger(), candidate.id), &Change::has_work)) {
    candidate.move_to(Phase::verifying);
  } else {
    candidate.move_to(Phase::retrying, awaits_drudger);
  }
  save_task(transaction, candidate, "candidate.resumed");
}

void enter(Transaction& transaction, Task& task, const Settings& settings, Starter starter,
           const Alongside& alongside) {
  check_gates(transaction.ledger(), task, settings, starter);
  if (alongside) alongside(transaction);
  save_changes(transaction, task.id, {});
  task.order.reset();
  task.move_to(Phase::comparing, "its candidates are at work");
  save_task(transaction, task, "contest.started");
}

// Whatever this leaves undone, the pipeline does. It only lets the starter's own rules apply to the first
// agents.
void set_going(Site& site, const TaskLock& lock, const Project& project, const TaskId& id, Starter starter) {
  for (const Task& listed : open_candidates_of(site.ledger, id)) {
    const TaskLock own_lock{site.ledger, listed.id};
    const Task candidate = settle(site, own_lock, listed.id);
    try {
      if ((candidate.phase == Phase::retrying || candidate.phase == Phase::planning) &&
          !drudger_occupied_by(site.ledger, listed.id))
        try_launch(site, project,
                   draft_start(site, project, candidate, changes_of(site.ledger, listed.id), starter));
    } catch (const std::exception& failure) {
      set_aside(site, own_lock, listed.id, failure);
    }
    advance(site, own_lock, listed.id);
  }
  advance(site, lock, id);
}

}  // namespace

void check_contest(const Site& site, const Project& project, const Task& task, const Changes& changes,
                   const Strings& players, Starter starter) {
  if (release_run_of(site.ledger, task.id))
    throw Conflict{fmt::format("{} cannot have candidates: it is a release, which is made once", task.id)};
  if (task.candidate_of)
    throw Conflict{fmt::format("{} cannot have candidates: it is one of {}'s", task.id, *task.candidate_of)};
  if (std::ranges::any_of(changes, &Change::is_begun)) {
    throw Conflict{fmt::format("cannot give {} to candidates: its work has begun", task.id),
                   Hint{fmt::format("to start over, run: drudge task rerun {} --candidates {}", task.id,
                                    shell_words({join(players, ",")}))}};
  }
  for (const Player& player : read_players(players))
    draft_agent_session(site, project, played_by(task, player), {}, starter);
}

void begin_contest(Site& site, const TaskLock& lock, const Project& project, Task task,
                   const Strings& players, Starter starter, const Alongside& alongside) {
  const Task asked = task;
  Transaction transaction{site.ledger};
  for (Task& earlier : open_candidates_of(site.ledger, task.id)) {
    cancel(earlier, fmt::format("{} has new candidates; its work is kept", task.id));
    save_task(transaction, earlier, "candidate.dismissed");
  }
  enter(transaction, task, project.settings, starter, alongside);
  for (const Player& player : read_players(players))
    add_candidate(transaction, project.settings, asked, player);
  transaction.commit();
  set_going(site, lock, project, task.id, starter);
}

void resume_contest(Site& site, const TaskLock& lock, const Project& project, Task task, Starter starter,
                    const Alongside& alongside) {
  // A stopped candidate's Session is closed first, since its ending would undo the new start.
  for (const Task& candidate : open_candidates_of(site.ledger, task.id))
    settle(site, TaskLock{site.ledger, candidate.id}, candidate.id);
  const std::string message = task.order.value_or(Order{}).message;
  Transaction transaction{site.ledger};
  enter(transaction, task, project.settings, starter, alongside);
  for (Task& candidate : open_candidates_of(site.ledger, task.id))
    reopen(transaction, std::move(candidate), task, message);
  transaction.commit();
  set_going(site, lock, project, task.id, starter);
}

}  // namespace drudge
