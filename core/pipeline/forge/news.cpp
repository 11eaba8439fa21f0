// What people have done to a Task's pull requests behind its back.
#include <algorithm>

#include "forge/remote.hpp"
#include "ledger/changes.hpp"
#include "ledger/notifications.hpp"
#include "pipeline/forge/round.hpp"
#include "pipeline/review.hpp"
#include "workspace/parking.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

// The Task's own commits that the forge's branch lacks stay reachable.
std::optional<Kept> follow(const Offer& offer, const Commit& tip) {
  const Git& git = offer.forge.git();
  Change& change = offer.change;
  const Commit local = git.tip(change.branch);
  if (is_checked_out(git, change.branch) ||
      (!local.empty() && git.is_ancestor(tip, local) && local != change.pushed))
    return std::nullopt;
  std::optional<Kept> kept;
  if (!local.empty() && !git.is_ancestor(local, tip)) {
    kept = {change.task_id, change.repository, parked_ref(change.task_id, local), local,
            "its branch before someone else's push"};
    git.run({"update-ref", kept->ref, local.text});
  }
  git.run(
      {"update-ref", "-m", "drudge: follow the forge", "refs/heads/" + change.branch, tip.text, local.text});
  return kept;
}

// Its dependants start from the base as it was last fetched, if the forge is out of reach then.
Commit fetch_merge(Connection& forge, const forge::Pull& pull) try {
  const Commit base = fetch_base(forge, pull.base);
  return pull.merge_commit.empty() ? base : pull.merge_commit;
} catch (const ForgeFailure& failure) {
  // The base of a stacked pull request may be gone by now.
  if (failure.is_general() || pull.merge_commit.empty()) throw;
  return pull.merge_commit;
}

}  // namespace

bool notice_merges(Round& round, Case& at) {
  std::vector<const Offer*> merged;
  for (Offer& offer : at.offers) {
    if (!offer.pull || offer.pull->state != forge::State::merged) continue;
    offer.change.merged = fetch_merge(offer.forge, *offer.pull);
    offer.change.pushed = offer.pull->head.empty() ? offer.change.pushed : offer.pull->head;
    offer.change.drop_candidate();
    offer.link.care = Care::merged;
    offer.link.state = forge::State::merged;
    merged.push_back(&offer);
  }
  if (merged.empty()) return false;
  json::Object commits;
  for (const Offer* offer : merged) commits[offer->change.repository] = offer->change.merged.text;
  const bool was_accepted = at.task.status == Status::accepted;
  at.record(round.site.ledger, "merge.landed", {{"commits", commits}}, [&](Transaction& transaction) {
    const forge::Pull& first = *merged.front()->pull;
    if (!was_accepted) {
      record_decision(transaction, at.task, at.changes,
                      {.decision = Verdict::accept,
                       .actor = first.merged_by.empty() ? "someone on the forge" : first.merged_by,
                       .reason = "merged " + first.url});
    }
    for (const Offer* offer : merged) {
      raise(transaction,
            {Occasion::pr_merged, "pr_merged:" + offer->link.url,
             fmt::format("{} is merged: {}\n{}", at.task.id, clip(at.task.title, 200), offer->link.url),
             at.task.id});
    }
    if (std::ranges::none_of(at.changes, &Change::needs_merging)) finish(transaction, at.task, at.changes);
  });
  return true;
}

bool notice_pushes(Round& round, Case& at) {
  for (Offer& offer : at.offers) {
    if (!offer.pull || offer.pull->head == offer.change.pushed) continue;
    const Commit tip = offer.link.from_fork ? offer.pull->head : remote_tip(offer.forge, offer.link.branch);
    if (tip == offer.change.pushed) {
      // The pull request has yet to catch up with a push, so nothing that it says counts.
      round.look_again(now() + std::clamp<Duration>((now() - offer.link.pushed_at) / 2, 300ms, 1min));
      return true;
    }
    if (!is_own_push(round.site.ledger, offer.link, tip)) {
      if (tip.empty()) return true;
      if (at.task.phase != Phase::taken) {
        // Its agent has to stop and give the branch up first; the next round comes back here.
        return at.move(round.site.ledger, Phase::taken,
                       fmt::format("someone pushed {} to {}", abbreviated(tip), offer.link.branch),
                       "task.taken");
      }
    }
    std::optional<Kept> kept;
    Commit head = tip;
    if (!is_own_push(round.site.ledger, offer.link, tip)) {
      head = fetch_for(
          offer.forge,
          fill_template(offer.link.from_fork ? offer.forge.traits().pull_ref : "refs/heads/{{branch}}",
                        {{"number", std::to_string(offer.link.number)}, {"branch", offer.link.branch}}),
          at.task.id);
      fetch_base(offer.forge, offer.change.base_branch);
      kept = follow(offer, head);
      refresh(offer.forge.git(), offer.change);
    }
    offer.change.pushed = head;
    offer.link.start_over(now());
    at.record(round.site.ledger, "pull.pushed", {{"head", head.text}}, [&](Transaction& transaction) {
      if (kept) record_kept(transaction, *kept);
    });
    return true;
  }
  return false;
}

}  // namespace drudge
