#include "pipeline/forge/sync.hpp"

#include <algorithm>

#include "ledger/events.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/notifications.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/forge/display.hpp"
#include "pipeline/forge/follow_ups.hpp"
#include "pipeline/forge/tend.hpp"
#include "util/log.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

// Each step of a Task is news for the next round. What is left then is news for the next sync.
constexpr int most_rounds = 12;

FileLock lock_forge(const Ledger& ledger, ProjectId project) {
  return FileLock::acquire(ledger.lock_file(fmt::format("forge-{}", project)));
}

void add_once(std::vector<TaskId>& tasks, const TaskId& id) {
  if (std::ranges::count(tasks, id) == 0) tasks.push_back(id);
}

// Polls are the first to give way when the quota runs low, so that what is left goes to writes.
Instant next_poll(const Round& round, Instant time) {
  Instant next = time + round.settings().poll;
  for (const auto& entry : round.forges.made()) {
    const auto& rate = entry.second.rate();
    if (!rate || rate->limit <= 0 || rate->reset_at <= time) continue;
    if (rate->remaining < rate->limit / 5)
      next = std::max(next, std::min(time + 4 * round.settings().poll, rate->reset_at));
    if (rate->remaining < rate->limit / 20) next = std::max(next, rate->reset_at);
  }
  return next;
}

class Sync {
 public:
  Sync(Site& site, const Project& project, Extent extent)
      : ledger_{site.ledger},
        round_{site, project},
        extent_{extent},
        poll_{poll_of(ledger_, project.id)},
        due_before_{poll_.next_at} {}

  Intake run() {
    try {
      // A webhook that comes meanwhile makes it due again.
      if (extent_ != Extent::news) store_poll([&](Poll& poll) { due_before_ = poll.next_at = now() + 1s; });
      for (int number = 0; number < most_rounds && go_round(number == 0 ? extent_ : Extent::news); ++number) {
      }
      if (failure_of_a_task_) std::rethrow_exception(failure_of_a_task_);
    } catch (const Error& error) {
      record_trouble(error);
      throw;
    }
    store_poll([&](Poll& poll) {
      if (extent_ != Extent::news && poll.next_at == due_before_) poll.next_at = next_poll(round_, now());
      poll.next_at = std::min(poll.next_at, round_.look_again_at.value_or(poll.next_at));
      if (extent_ != Extent::news || !round_.forges.made().empty()) poll.trouble.reset();
    });
    return std::move(intake_);
  }

 private:
  // What is wrong with one Task is reported once the others have been served.
  void tend_all(const std::vector<TaskId>& tasks) try {
    tend(round_, tasks);
  } catch (const ForgeFailure& failure) {
    if (failure.is_general()) throw;
    failure_of_a_task_ = std::current_exception();
  }

  // Says whether there is news for another.
  bool go_round(Extent extent) {
    const ProjectId project = round_.project.id;
    const std::int64_t seen = last_event(ledger_);
    std::vector<TaskId> news = tasks_with_news(ledger_, project, poll_.seen_event);
    std::vector<TaskId> tasks;
    for (const TaskId& id : tasks_on_the_move(ledger_, project)) {
      const Task task = get_task(ledger_, id);
      if (extent != Extent::news || std::ranges::count(news, id) > 0 ||
          (task.line_place && !task_ahead_in_line(ledger_, task)))
        tasks.push_back(id);
    }
    for (const PullLink& link : pulls_in(ledger_, project)) {
      if (extent != Extent::news || std::ranges::count(news, link.task_id) > 0) add_once(tasks, link.task_id);
    }
    for (const TaskId& id : news) {
      if (get_task(ledger_, id).status == Status::accepted) add_once(tasks, id);
    }
    tend_all(tasks);
    for (const TaskId& id :
         extent == Extent::news ? std::vector<TaskId>{} : tasks_in_phase(ledger_, Phase::question)) {
      if (get_task(ledger_, id).project_id == project) hear_answers(round_, id);
    }
    // Before the issues are read, so that a label which drudge is about to remove is not taken for a new one.
    for (const TaskId& id : news) {
      // One that has moved again is shown in the next round.
      if (last_event_of(ledger_, id) > seen && extent != Extent::all) continue;
      display(round_, id);
      file_follow_ups(round_, id);
    }
    if (extent == Extent::all) {
      for (const RepositorySettings& repository : round_.project.settings.repositories)
        take_in(round_, repository.path, intake_);
    }
    poll_.seen_event = seen;
    return !tasks_with_news(ledger_, project, seen, 1).empty();
  }

  void store_poll(const std::function<void(Poll&)>& change) {
    Transaction transaction{ledger_};
    Poll poll = poll_of(ledger_, round_.project.id);
    poll.seen_event = poll_.seen_event;
    for (const auto& [path, forge] : round_.forges.made()) {
      if (!contains(poll.urls, forge.url())) poll.urls.push_back(forge.url());
      ForgeHealth health = forge_health(ledger_, forge.url());
      health.signature = forge.traits().signature;
      save_forge_health(transaction, health);
    }
    const bool was_troubled = poll.trouble.has_value();
    change(poll);
    if (poll.trouble && !was_troubled) poll.troubled_since = transaction.time();
    if (poll.trouble && poll.trouble->kind == forge::TroubleKind::auth) {
      raise(transaction,
            {Occasion::auth_expired,
             fmt::format("auth_expired:forge:{}:{}", poll.project_id, iso(poll.troubled_since)),
             fmt::format("The forge of {} cannot be used.\n{}", round_.project.name, poll.trouble->message)});
    }
    save_poll(transaction, poll);
    transaction.commit();
  }

  void record_trouble(const Error& error) {
    const auto* failure = dynamic_cast<const ForgeFailure*>(&error);
    // A forge that is not set up is as good as one whose token is dead.
    forge::Trouble trouble = failure != nullptr ? failure->trouble
                                                : forge::Trouble{error.kind() == ErrorKind::invalid
                                                                     ? forge::TroubleKind::auth
                                                                     : forge::TroubleKind::unavailable};
    trouble.message = clip(mask_secrets(error.full_text()), 2 * KiB);
    if (trouble.kind == forge::TroubleKind::rate_limited && trouble.retry_at &&
        !contains(trouble.message, "rate limited"))
      trouble.message =
          fmt::format("rate limited until {}: {}", local_time(*trouble.retry_at), trouble.message);
    store_poll([&](Poll& poll) {
      const Duration lasted = poll.trouble ? now() - poll.troubled_since : 0s;
      const Duration longest = std::max<Duration>(round_.settings().poll, 5min);
      poll.next_at = trouble.retry_at.value_or(
          now() + std::clamp<Duration>(lasted / 2, std::min<Duration>(1s, round_.settings().poll), longest));
      poll.trouble = trouble;
    });
  }

  Ledger& ledger_;
  Round round_;
  Extent extent_;
  Poll poll_;
  Instant due_before_;
  Intake intake_;
  std::exception_ptr failure_of_a_task_;
};

}  // namespace

Intake sync_forge(Site& site, const Project& project, Extent extent) {
  const FileLock turn = lock_forge(site.ledger, project.id);
  return Sync{site, project, extent}.run();
}

Instant sync_due_at(const Ledger& ledger, ProjectId project) {
  const Poll poll = poll_of(ledger, project);
  return !poll.trouble && !tasks_with_news(ledger, project, poll.seen_event, 1).empty() ? Instant{}
                                                                                        : poll.next_at;
}

void sync_if_due(Site& site, const Project& project, Extent extent) try {
  if (project.settings.forge.is_local() || sync_due_at(site.ledger, project.id) > now()) return;
  const FileLock turn = lock_forge(site.ledger, project.id);
  const Poll poll = poll_of(site.ledger, project.id);
  const bool has_news = !tasks_with_news(site.ledger, project.id, poll.seen_event, 1).empty();
  if (poll.next_at > now() && (poll.trouble || !has_news)) return;
  if (poll.next_at > now()) extent = Extent::news;
  if (extent != Extent::news || has_news) Sync{site, project, extent}.run();
} catch (const Error& error) {
  log(LogLevel::info, fmt::format("cannot sync {}: {}", project.name, error.full_text()));
}

void poll_soon(Ledger& ledger, const std::function<bool(const Poll&)>& which) {
  std::optional<Transaction> transaction;
  for (const Poll& known : list_polls(ledger)) {
    if (!which(known) || (known.trouble && known.trouble->kind == forge::TroubleKind::rate_limited)) continue;
    if (!transaction) transaction.emplace(ledger);
    Poll poll = poll_of(ledger, known.project_id);
    poll.next_at = std::min(poll.next_at, transaction->time());
    save_poll(*transaction, poll);
  }
  if (transaction) transaction->commit();
}

}  // namespace drudge
