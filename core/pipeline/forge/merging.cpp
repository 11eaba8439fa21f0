// The last step of an accepted Task. It asks the forge to merge; only the forge's later word makes the Task
// DONE.
#include <algorithm>

#include "forge/effects.hpp"
#include "ledger/changes.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/notifications.hpp"
#include "ledger/parts.hpp"
#include "ledger/tasks.hpp"
#include "model/forge_text.hpp"
#include "pipeline/forge/round.hpp"
#include "pipeline/merge.hpp"
#include "pipeline/polish.hpp"
#include "pipeline/review.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

constexpr int most_tries = 10;

// What only people can give. A Task that waits for it holds up no other.
std::string wanted_from_people(const Round& round, const Case& at) {
  for (const Offer& offer : at.offers) {
    if (offer.pull->base != offer.change.base_branch)
      return fmt::format("{} now aims at {}, but was checked against {}", offer.link.url,
                         clip(printable(offer.pull->base), 200), offer.change.base_branch);
    if (offer.pull->draft && (offer.link.tracked || !round.settings().draft))
      return fmt::format("someone has made {} a draft", offer.link.url);
    if (std::string open = open_feedback(offer); !open.empty()) return open;
    if (!offer.pull->needs.empty())
      return fmt::format("{} needs {}", offer.link.url, clip(printable(offer.pull->needs), 300));
  }
  return {};
}

bool refuse(Round& round, Case& at, const std::string& reason) {
  const bool is_partial = std::ranges::any_of(at.changes, &Change::is_merged);
  for (Offer& offer : at.offers) {
    offer.link.enqueued = false;
    offer.link.merge_tries = 0;
  }
  return at.move(round.site.ledger, is_partial ? Phase::partly_merged : Phase::tool, reason, "task.blocked");
}

bool watch_queue(Round& round, Case& at) {
  for (Offer& offer : at.offers) {
    if (offer.pull->in_merge_queue) offer.link.enqueued = true;
    if (!offer.link.enqueued || offer.pull->in_merge_queue) continue;
    // One look may fall between its leaving the queue and its merge, or come before it shows there.
    if (++offer.link.merge_tries < 3) {
      round.look_again(now() + 1s);
      return true;
    }
    return refuse(round, at, fmt::format("the merge queue has dropped {}", offer.link.url));
  }
  if (std::ranges::none_of(at.offers, [](const Offer& offer) { return offer.link.enqueued; })) return false;
  // The queue keeps the order from here on.
  if (at.task.line_place) {
    at.task.line_place.reset();
    at.task.reason = "it is in the forge's merge queue";
    at.record(round.site.ledger, "merge.enqueued");
  }
  return true;
}

// Issues are read less often than pull requests, so this may be news.
std::string withdrawal(Round& round, const Case& at) {
  const auto link = issue_of(round.site.ledger, whole_of(at.task).value_or(at.task.id));
  if (!link || !link->is_open) return {};
  const forge::IssueDetail issue = round.forges.to(link->repository).api().issue(link->number);
  if (issue.state != forge::State::open) return link->url + " was closed";
  if (link->was_asking && !is_listed(issue.labels, round.settings().queue_label))
    return fmt::format("the label {} was removed", round.settings().queue_label);
  return {};
}

// Checks that skip drafts get their grace from here on.
bool mark_ready(Round& round, Case& at, Offer& offer) {
  const int tries = offer.link.merge_tries + 1;
  if (tries > most_tries) return refuse(round, at, fmt::format("{} stays a draft", offer.link.url));
  offer.link.start_over(now());
  offer.link.merge_tries = tries;
  at.save_links(round.site.ledger);
  offer.forge.api().edit_pull(offer.link.number, {.ready = true});
  round.look_again(now() + 500ms);
  return true;
}

// Whether all that allowed the merge still holds, on a reading that no cache has helped.
bool still_holds(Round& round, Case& at) {
  for (Offer& offer : at.offers) {
    std::vector<forge::Pull> fresh = offer.forge.api().pulls({offer.link.number}, true);
    if (fresh.empty() || fresh.front().state != forge::State::open || fresh.front().head != offer.change.head)
      return false;
    offer.pull = std::move(fresh.front());
    offer.verdict = weigh_checks(*offer.pull, offer.link, round.settings().checks_grace, now());
    if (!is_green(offer.verdict.ci)) return false;
  }
  return !take_feedback(round, at) && wanted_from_people(round, at).empty();
}

MergeAnswer ask_to_merge(Round& round, const Case& at, Offer& offer) {
  Ledger& ledger = round.site.ledger;
  const std::string message = offer.link.tracked ? offer.pull->title
                                                 : work_message(offer.forge.git(), at.task, offer.change,
                                                                attribution_of(ledger, at.task.id));
  const std::string title = first_line(message);
  const PullText text{
      clip(defused(title), longest_pull_title),
      std::string{trim(
          fmt::format("{}\n\nTask: {}", clip(defused(message.substr(title.size())), 32 * KiB), at.task.id))}};
  const auto send = [&] {
    return json::encode(offer.forge.api().merge(offer.link.number, offer.change.head,
                                                round.project.settings.merge.method, text));
  };
  // The pull request has just been read as open and in no queue.
  const auto ask = [] { return std::optional<std::string>{}; };
  const std::string key = fmt::format("merge:{}:{}:{}:{}", offer.link.url, offer.change.head,
                                      decisions_of(ledger, at.task.id).size(), offer.link.merge_tries);
  return json::decode<MergeAnswer>(carry_out(ledger, key, {send, ask}));
}

// A merge that was asked for, with no answer on record, may have joined a queue.
bool may_be_queued(const PullLink& link) { return link.enqueued || link.merge_tries > 0; }

bool merge_next(Round& round, Case& at) {
  Offer& offer = at.offers.front();
  if (offer.pull->has_merge_queue && offer.link.merge_tries == 0) {
    offer.link.merge_tries = 1;
    at.save_links(round.site.ledger);
  }
  const MergeAnswer answer = ask_to_merge(round, at, offer);
  const std::string said = clip(printable(answer.message), 500);
  if (answer.result == forge::MergeResult::refused || ++offer.link.merge_tries > most_tries) {
    return refuse(round, at,
                  fmt::format("the forge will not merge {}: {}", offer.link.url,
                              said.empty() ? "it gives no reason" : said));
  }
  if (answer.result == forge::MergeResult::queued) {
    offer.link.enqueued = true;
    offer.link.merge_tries = 0;
  }
  round.look_again(now() +
                   (answer.result == forge::MergeResult::again ? offer.link.merge_tries * 500ms : 0ms));
  if (answer.result != forge::MergeResult::again)
    at.record(round.site.ledger, "merge.asked", {{"result", name_of(answer.result)}});
  return true;
}

}  // namespace

bool merge_on_forge(Round& round, Case& at) {
  Ledger& ledger = round.site.ledger;
  if (watch_queue(round, at)) return true;
  const std::string wanted = wanted_from_people(round, at);
  const bool is_ready =
      std::ranges::all_of(at.offers, [](const Offer& offer) { return is_green(offer.verdict.ci); });
  if (!wanted.empty()) {
    if (!at.move(ledger, Phase::waiting_forge, wanted, "merge.waiting")) return false;
    Transaction transaction{ledger};
    raise(transaction,
          about_task(Occasion::needs_human, at.task, "forge:" + at.offers.front().change.head.text));
    transaction.commit();
    return true;
  }
  if (at.task.phase == Phase::waiting_forge) {
    Transaction transaction{ledger};
    rejoin(transaction, at.task);
    transaction.commit();
    return true;
  }
  if (at.task.phase != Phase::merging || !at.first_in_line || at.blocker_is_unmerged) return false;
  for (Offer& offer : at.offers) {
    if (offer.pull->draft) return mark_ready(round, at, offer);
  }
  if (begin_update(round, at, Update::always)) return true;
  if (!is_ready)
    return at.move(ledger, Phase::merging, "waiting for the checks of " + at.offers.front().link.url,
                   "pull.checking");

  const bool has_passed =
      std::ranges::any_of(at.offers, [](const Offer& offer) { return offer.verdict.ci == Ci::passed; }) ||
      has_verify_commands(at.changes, round.project.settings);
  if (!has_passed && decisions_of(ledger, at.task.id).back().actor == standing_decision)
    return at.move(ledger, Phase::ci_running, "no check has run on its newest head", "pull.checking");
  for (const Offer& offer : at.offers) {
    const Instant settled = *offer.link.green_since + round.settings().settle;
    if (now() >= settled) continue;
    round.look_again(settled);
    return at.move(ledger, Phase::merging,
                   fmt::format("it merges at {}, if nothing comes up (forge.settle)", local_time(settled)),
                   "merge.waiting");
  }
  if (const std::string why = withdrawal(round, at); !why.empty())
    return at.move(ledger, Phase::stopped, why, "task.stopped");
  if (still_holds(round, at)) return merge_next(round, at);
  round.look_again(now() + 500ms);
  return true;
}

void leave_queue(Round& round, Task& task) {
  Ledger& ledger = round.site.ledger;
  if (task.phase == Phase::merging) return;
  for (PullLink& link : pulls_of(ledger, task.id)) {
    if (link.care == Care::merged || link.care == Care::settled || !may_be_queued(link)) continue;
    const Forge& api = round.forges.to(link.repository).api();
    std::string refusal;
    try {
      api.edit_pull(link.number, {.dequeue = true});
    } catch (const ForgeFailure& failure) {
      if (failure.is_general()) throw;
      refusal = failure.what();
    }
    // An open Task hears of its merge as of any other.
    const auto pulls = task.is_open() ? std::vector<forge::Pull>{} : api.pulls({link.number}, true);
    Transaction transaction{ledger};
    link.enqueued = false;
    link.merge_tries = 0;
    if (!pulls.empty() && pulls.front().state == forge::State::merged) {
      link.state = forge::State::merged;
      task.reason = fmt::format("it was cancelled too late: the merge queue had merged {}", link.url);
      save_task(transaction, task, "task.updated");
      raise(transaction, about_task(Occasion::needs_human, task, "too_late:" + link.url));
    } else if (!refusal.empty()) {
      raise(transaction, {Occasion::needs_human, "needs_human:dequeue:" + link.url,
                          fmt::format("{} is no longer to merge, but may still be in the merge queue: {}\n{}",
                                      task.id, link.url, refusal),
                          task.id});
    }
    save_pull(transaction, link);
    transaction.commit();
  }
}

}  // namespace drudge
