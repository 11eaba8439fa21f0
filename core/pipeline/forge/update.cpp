// Brings a pull request up to its base. The merge is made here and pushed, so that it is the same on every
// forge and drudge knows the commit.
#include <algorithm>

#include "forge/remote.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/passes.hpp"
#include "pipeline/forge/round.hpp"
#include "pipeline/merge.hpp"
#include "workspace/candidate.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

// On a base that others keep moving, the checks would never catch up.
constexpr int most_updates = 3;

bool wants_update(const Offer& offer, Update when) {
  const forge::Pull& pull = *offer.pull;
  if (pull.conflicts || (pull.behind && !pull.has_merge_queue)) return true;
  return when == Update::always && !pull.has_merge_queue && !offer.link.from_fork &&
         offer.link.updates < most_updates;
}

}  // namespace

bool begin_update(Round& round, Case& at, Update when) {
  Ledger& ledger = round.site.ledger;
  const bool is_in_line = at.task.phase == Phase::merging;
  for (Offer& offer : at.offers) {
    Change& change = offer.change;
    if (!wants_update(offer, when)) continue;
    const Commit base = fetch_base(offer.forge, change.base_branch);
    if (offer.forge.git().is_ancestor(base, change.head) && offer.forge.git().is_ancestor(change.base, base))
      continue;
    const Candidate update = make_update(offer.forge.git(), change, base);
    if (offer.link.from_fork) {
      if (!is_in_line && update.conflicts.empty()) continue;
      return at.move(ledger, Phase::conflict,
                     fmt::format("{} must be brought up to {}, and its branch is in a fork", offer.link.url,
                                 change.base_branch),
                     "task.blocked");
    }
    if (update.commit.empty()) {
      // One agent at a time resolves conflicts, and the front of the line comes first.
      if (!is_in_line && is_resolving_a_conflict(ledger, round.project.id)) return false;
      at.save_links(ledger);
      send_conflict_back(round.site, round.project, at, change, update.conflicts);
      return true;
    }
    change.onto = base;
    change.candidate = update.commit;
    change.candidate_verified = update.same_files && change.verified == change.head;
    if (is_in_line) ++offer.link.updates;
  }
  const auto is_unchecked = [&](const Offer& offer) {
    return !offer.change.candidate.empty() || (is_in_line && offer.change.verified != offer.change.head &&
                                               has_verify_commands(at.changes, round.project.settings));
  };
  if (std::ranges::none_of(at.offers, is_unchecked)) return false;
  // A check runs on the candidates of all repositories together.
  for (Offer& offer : at.offers) {
    Change& change = offer.change;
    if (!change.candidate.empty()) continue;
    change.onto = change.base;
    change.candidate = change.head;
    change.candidate_verified = change.verified == change.head;
  }
  at.record(ledger, "merge.prepared");
  return true;
}

bool finish_update(Round& round, Case& at) {
  if (std::ranges::all_of(at.offers, [](const Offer& offer) { return offer.change.candidate.empty(); }))
    return false;
  // Only the front of the line takes a Drudger for this. For the others CI checks the update, and verify
  // comes later.
  if (at.task.phase == Phase::merging && awaits_check(at.changes, round.project.settings)) return true;
  const Commits before = heads_of(at.changes);
  for (Offer& offer : at.offers) {
    Change& change = offer.change;
    if (change.candidate.empty()) continue;
    const Git& git = offer.forge.git();
    if (const Commit tip = git.tip(change.branch); tip != change.candidate) {
      if (is_checked_out(git, change.branch)) {
        throw Conflict{
            fmt::format("cannot bring {} up to date: it is checked out", change.branch),
            Hint{fmt::format("switch to another branch, then run: drudge task pr {}", at.task.id)}};
      }
      git.run({"update-ref", "-m", "drudge: update", "refs/heads/" + change.branch, change.candidate.text,
               tip.text});
    }
    change.head = change.candidate;
    change.base = change.onto;
    if (change.candidate_verified) change.verified = change.head;
    change.drop_candidate();
  }
  at.record(round.site.ledger, "pull.updated", {}, [&](Transaction& transaction) {
    carry_passes(transaction, at.task.id, before, heads_of(at.changes));
  });
  return true;
}

}  // namespace drudge
