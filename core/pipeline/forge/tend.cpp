#include "pipeline/forge/tend.hpp"

#include <algorithm>

#include "forge/remote.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/projects.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/control.hpp"
#include "pipeline/merge.hpp"
#include "util/log.hpp"

namespace drudge {
namespace {

// One pull request that the forge chokes on must not starve the others, nor a dead forge be asked about each.
constexpr int most_failures = 3;

// By the repository's path, and the number.
using Readings = std::map<std::pair<std::string, int>, forge::Pull>;

Readings read_pulls(Round& round, const std::vector<TaskId>& tasks) {
  std::map<std::string, std::vector<int>> numbers;
  for (const TaskId& id : tasks) {
    for (const PullLink& link : pulls_of(round.site.ledger, id)) {
      if (link.care == Care::watched && link.number != 0) numbers[link.repository].push_back(link.number);
    }
  }
  Readings readings;
  for (const auto& [repository, wanted] : numbers) {
    for (forge::Pull& pull : round.forges.to(repository).api().pulls(wanted))
      readings[{repository, pull.number}] = std::move(pull);
  }
  return readings;
}

bool is_offered(const Task& task) {
  return (task.status == Status::review && task.phase != Phase::no_changes) ||
         task.status == Status::accepted;
}

void gather_offers(Round& round, Case& at, const Readings& readings) {
  const std::vector<PullLink> links = pulls_of(round.site.ledger, at.task.id);
  for (Change& change : at.changes) {
    const auto link = std::ranges::find_if(links, [&](const PullLink& each) {
      return each.care == Care::watched && each.repository == change.repository;
    });
    if (!change.merged.empty() || (link == links.end() && !(is_offered(at.task) && change.has_work())))
      continue;
    Offer& offer =
        at.offers.emplace_back(Offer{change, round.forges.to(change.repository),
                                     link == links.end() ? PullLink{at.task.id, change.repository} : *link});
    change.remote = offer.forge.remote();
    if (const auto found = readings.find({change.repository, offer.link.number}); found != readings.end())
      offer.pull = found->second;
  }
}

// The janitor: it deletes a merged branch if it still has the head that was merged, and closes what a rerun
// has replaced.
void tidy_up(Round& round, const Task& task, const Changes& changes) {
  for (PullLink& link : pulls_of(round.site.ledger, task.id)) {
    if (link.care == Care::settled || (link.care == Care::watched && task.is_open())) continue;
    Connection& forge = round.forges.to(link.repository);
    const auto change = std::ranges::find(changes, link.repository, &Change::repository);
    try {
      if (link.care == Care::dropped && link.number != 0) {
        forge.api().edit_pull(link.number, {.close = true});
        link.state = forge::State::closed;
      }
      if (link.care == Care::merged && round.settings().delete_branches && !link.tracked &&
          change != changes.end() && remote_tip(forge, link.branch) == change->pushed) {
        push(forge, link.branch, {}, change->pushed);
      }
    } catch (const ForgeFailure& failure) {
      if (failure.is_general()) throw;
      log(LogLevel::warn, failure.what());
    }
    link.care = Care::settled;
    Transaction transaction{round.site.ledger};
    save_pull(transaction, link);
    transaction.commit();
  }
}

bool is_read(const Offer& offer) { return offer.pull.has_value(); }

// The steps in order. The first that moves the Task ends the round for it.
void take_steps(Round& round, Case& at) {
  if (notice_pushes(round, at)) return;
  const bool waits_on_checks =
      (at.task.phase == Phase::checks_failed || at.task.phase == Phase::no_progress ||
       at.task.phase == Phase::partly_merged) &&
      std::ranges::all_of(at.offers, [](const Offer& offer) {
        return is_read(offer) && offer.change.head == offer.change.pushed;
      });
  if (!is_offered(at.task)) {
    if (!take_feedback(round, at) && waits_on_checks) watch_checks(round, at);
    return;
  }
  if (drudger_occupied_by(round.site.ledger, at.task.id) ||
      yield_to_person(round.site, round.project.root, at.task, at.changes))
    return;
  if (finish_update(round, at) || publish(round, at)) return;
  for (const Offer& offer : at.offers) {
    if (!is_read(offer))
      throw NotFound{fmt::format("the forge no longer has {}", offer.link.url),
                     Hint{fmt::format("run: drudge task rerun {}", at.task.id)}};
  }
  answer_feedback(round, at);
  at.save_links(round.site.ledger);
  if (take_feedback(round, at)) return;
  // A forge runs no checks on a pull request that conflicts, so this comes before the wait for them.
  if (at.task.status == Status::review && !at.blocker_is_unmerged &&
      begin_update(round, at, Update::if_needed))
    return;
  if (watch_checks(round, at)) return;
  at.task.status == Status::review ? offer_when_green(round, at) : merge_on_forge(round, at);
}

// Returns the address of a pull request that someone has closed.
std::optional<std::string> tend_one(Round& round, const TaskId& id, const Readings& readings) {
  Site& site = round.site;
  const TaskLock lock{site.ledger, id};
  if (!find_task(site.ledger, id)) return std::nullopt;
  Case at{gather_facts(site.ledger, round.project.settings, settle(site, lock, id))};
  try {
    leave_queue(round, at.task);
    if (at.task.is_open()) gather_offers(round, at, readings);
    if (!at.offers.empty() && !notice_merges(round, at)) {
      for (Offer& offer : at.offers) {
        if (!offer.pull || offer.pull->state != forge::State::closed) continue;
        offer.link.state = forge::State::closed;
        at.save_links(site.ledger);
        return offer.link.url;
      }
      take_steps(round, at);
      at.save_links(site.ledger);
    }
    tidy_up(round, at.task, at.changes);
  } catch (const Error& error) {
    const auto* failure = dynamic_cast<const ForgeFailure*>(&error);
    if ((failure != nullptr && failure->is_general()) || !is_offered(get_task(site.ledger, id))) throw;
    set_aside(
        site, lock, id,
        Error{error.kind(), error.what(),
              Hint{error.hint().empty() ? fmt::format("then run: drudge task pr {}", id) : error.hint()}});
  }
  advance(site, lock, id);
  return std::nullopt;
}

}  // namespace

void tend(Round& round, const std::vector<TaskId>& tasks) {
  const Readings readings = read_pulls(round, tasks);
  std::exception_ptr first_failure;
  int failures = 0;
  for (const TaskId& id : tasks) {
    try {
      if (const auto closed = tend_one(round, id, readings))
        cancel_task(round.site, id, "the forge", *closed + " was closed");
    } catch (const Error& error) {
      const auto* failure = dynamic_cast<const ForgeFailure*>(&error);
      if (++failures == most_failures || (failure != nullptr && failure->is_general() &&
                                          failure->trouble.kind != forge::TroubleKind::unavailable))
        throw;
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace drudge
