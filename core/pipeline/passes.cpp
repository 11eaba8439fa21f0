#include "pipeline/passes.hpp"

#include <algorithm>

#include "forge/remote.hpp"
#include "ledger/changes.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/parts.hpp"
#include "ledger/passes.hpp"
#include "ledger/tasks.hpp"
#include "model/lifecycle.hpp"
#include "model/test_guard.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/merge.hpp"
#include "session/owed_pass.hpp"
#include "session/parts.hpp"
#include "session/pass_draft.hpp"
#include "util/json_codec.hpp"
#include "util/log.hpp"
#include "util/secrets.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

void store(Ledger& ledger, const Pass& pass) {
  Transaction transaction{ledger};
  record_pass(transaction, pass);
  transaction.commit();
}

bool is_in_a_fork(const Ledger& ledger, const Task& task) {
  return std::ranges::any_of(pulls_of(ledger, task.id), &PullLink::from_fork);
}

void check_split(const Ledger& ledger, const Task& task, const Changes& changes) {
  if (task.status != Status::inbox && task.status != Status::ready) refuse_in_state("split", task);
  if (std::ranges::any_of(changes, &Change::is_begun)) {
    throw Conflict{fmt::format("cannot split {}: its work has begun", task.id),
                   Hint{"run: " + next_command(task)}};
  }
  if (const auto whole = whole_of(task))
    throw Conflict{fmt::format("cannot split {}: it is itself a part of {}", task.id, *whole)};
  if (const std::vector<Task> parts = parts_of(ledger, task.id); !parts.empty()) {
    throw Conflict{fmt::format("cannot split {} again: {} is one of its parts", task.id, parts.front().id),
                   Hint{"to split it anew, first remove its parts with: drudge task rm ID"}};
  }
}

void check_request(const Ledger& ledger, const Task& task, const Changes& changes,
                   const PassRequest& request) {
  const std::string verb = request.kind == SessionKind::ask ? "ask about" : name_of(request.kind);
  if (task.is_under_way()) refuse_in_state(verb, task);
  check_no_session(ledger, task.id, verb);
  if (request.kind == SessionKind::split) check_split(ledger, task, changes);
  if (request.kind == SessionKind::plan && !task.is_open()) refuse_in_state(verb, task);
  if (request.kind != SessionKind::judge && request.kind != SessionKind::audit) return;
  // What it found could no longer hold the merge back.
  if (task.status == Status::accepted) refuse_in_state(verb, task);
  const bool judges_parts = request.kind == SessionKind::judge && !parts_of(ledger, task.id).empty();
  if (!judges_parts && std::ranges::none_of(changes, &Change::has_work)) {
    const std::string next = next_command(task);
    throw Conflict{fmt::format("cannot {} {}: it has no commits", verb, task.id),
                   Hint{next.empty() ? "" : "run: " + next}};
  }
  if (request.fix && (task.status != Status::review || is_in_a_fork(ledger, task))) {
    throw Conflict{
        fmt::format("cannot fix what an audit of {} finds: {}", task.id,
                    task.status == Status::review ? "its branch is in a fork" : "it is " + task.state()),
        Hint{"leave --fix out"}};
  }
}

bool is_checked(const Changes& changes, const Settings& settings) {
  return std::ranges::all_of(changes, [&](const Change& change) {
    return !change.needs_merging() ||
           (change.polished && (change.verified == change.head || !has_verify_commands(changes, settings)));
  });
}

}  // namespace

Draft draft_start(const Site& site, const Project& project, Task task, Changes changes, Starter starter) {
  const auto owed = owed_pass(site.ledger, project.settings, task, changes);
  if (owed && is_checked(changes, project.settings)) {
    check_gates(site.ledger, task, project.settings, starter);
    Task started = task;
    started.move_to(owed->kind == SessionKind::plan ? Phase::planning : Phase::verifying);
    try {
      Draft draft = draft_pass(site, project, std::move(started), changes, *owed, starter);
      draft.session.dispatched = starter == Starter::scheduler;
      return draft;
    } catch (const Invalid& error) {
      if (owed->kind != SessionKind::plan) throw;
      log(LogLevel::warn, fmt::format("{} starts with no plan: {}", task.id, error.what()));
    }
  }
  return draft_agent_session(site, project, std::move(task), std::move(changes), starter);
}

bool launch_pass(Site& site, const Project& project, const Task& task, const Changes& changes,
                 const PassRequest& request, Starter starter) {
  PassRequest fitted = request;
  const bool is_foreign = is_in_a_fork(site.ledger, task);
  fitted.fix = request.fix && !is_foreign;
  try {
    Draft draft = draft_pass(site, project, task, changes, fitted, starter);
    if (is_foreign && !draft.plan.sandbox.traits.isolated)
      throw Conflict{"work from a fork is read only in a sandbox, or on a person's word"};
    return try_launch(site, project, std::move(draft)).has_value();
  } catch (const Error& error) {
    if (const auto* held = dynamic_cast<const HeldBack*>(&error); held != nullptr && held->only_waits())
      throw;
    Pass pass = new_pass(fitted, task, changes);
    pass.state = PassState::failed;
    pass.error = mask_secrets(error.full_text());
    store(site.ledger, pass);
    return true;
  }
}

Session start_pass(Site& site, const TaskId& id, PassRequest request, Starter starter) {
  advance_all(site, Busy::skip);
  const TaskLock lock{site.ledger, id};
  Task task = settle(site, lock, id);
  Changes changes = changes_of(site.ledger, id);
  const Project project = project_of(site, task);
  // A person's own commits are part of the work.
  if (task.status == Status::review) yield_to_person(site, project.root, task, changes);
  for (Change& change : changes) {
    if (task.phase == Phase::taken) refresh(project.git(change.repository), change);
  }
  check_request(site.ledger, task, changes, request);
  if (changes.empty()) fetch_bases(site, project, task);
  request.by_person = starter == Starter::person;
  return launch(site, project, draft_pass(site, project, task, changes, request, starter));
}

std::optional<Pass> split_checklist(Site& site, const TaskId& id, PassRequest request, Sequence sequence) {
  const TaskLock lock{site.ledger, id};
  Task task = settle(site, lock, id);
  const Changes changes = changes_of(site.ledger, id);
  check_request(site.ledger, task, changes, request);
  Split split = split_by_checklist(task);
  if (split.parts.empty()) return std::nullopt;
  for (int number = 1; sequence == Sequence::one_by_one && number < std::ssize(split.parts); ++number)
    split.parts[number].after = {number};
  Pass pass = new_pass(std::move(request), task, changes);
  Transaction transaction{site.ledger};
  add_parts(transaction, task, std::move(split), pass);
  save_pass(transaction, pass);
  save_task(transaction, task, "task.split");
  transaction.commit();
  return pass;
}

void look_at_tests(Site& site, const Project& project, const Task& task, const Changes& changes) {
  std::string patch;
  for (const Change& change : changes) {
    if (change.has_work())
      patch += diff_of(project.git(change.repository), change, "--unified=0", Renames::split);
  }
  const TestSigns found{find_test_signs(to_utf8(patch))};
  Pass pass = new_pass({SessionKind::check}, task, changes);
  pass.state = PassState::done;
  pass.answer = {json::encode(found)};
  const Passes passes = passes_of(site.ledger, task.id);
  const Pass* last = latest(passes, SessionKind::check);
  if (last == nullptr ? !found.signs.empty() : !last->is_current(task, changes)) store(site.ledger, pass);
}

}  // namespace drudge
