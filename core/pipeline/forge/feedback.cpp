// Reviews: what trusted people ask for goes to the agent, and its answer goes back.
#include <algorithm>

#include "forge/effects.hpp"
#include "ledger/sessions.hpp"
#include "model/forge_text.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/forge/round.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_remark = 8 * KiB;

// Each reviewer's last approval or request for changes.
std::map<std::string, const forge::Review*> stances(const forge::Pull& pull) {
  std::map<std::string, const forge::Review*> last;
  for (const forge::Review& review : pull.reviews) {
    if (review.stance != forge::Stance::commented) last[review.author] = &review;
  }
  return last;
}

// The new remarks of one look, as the agent will read them.
class Reading {
 public:
  Reading(Round& round, Offer& offer, bool names_repository)
      : round_{round}, offer_{offer}, place_{names_repository ? offer.change.repository + "/" : ""} {
    for (const forge::Thread& thread : offer.pull->threads) read(thread);
    for (const forge::Review& review : offer.pull->reviews) {
      const bool asks = review.stance == forge::Stance::changes_requested ||
                        (review.stance == forge::Stance::commented && !review.is_bot);
      if (asks && !visible_text(review.body).empty()) read("review:" + review.id, review, "reviews it");
    }
    for (const forge::Comment& comment : offer.pull->comments) {
      if (is_for_drudge(comment)) read("comment:" + comment.id, comment, "writes");
    }
  }

  Strings remarks;
  bool has_person = false;

 private:
  // The conversation is mostly between people. But some forges keep a review's words there.
  bool is_for_drudge(const forge::Comment& comment) const {
    const auto reviews = stances(*offer_.pull);
    if (const auto theirs = reviews.find(comment.author);
        theirs != reviews.end() && theirs->second->stance == forge::Stance::changes_requested &&
        theirs->second->body.empty())
      return true;
    const std::string text = lower(visible_text(comment.body));
    return text.starts_with("drudge:") || text.starts_with("drudge,") || text.starts_with("@drudge") ||
           (contains(text, "@") && !offer_.link.remarks.contains("comment:" + comment.id) &&
            text.starts_with("@" + lower(offer_.forge.login()) + " "));
  }

  bool counts(const forge::Comment& comment) const {
    return !offer_.forge.own_marker(comment) && offer_.forge.trusts(comment);
  }
  bool is_bot(const forge::Comment& comment) const {
    return comment.is_bot || is_listed(round_.settings().bots, comment.author);
  }

  // Its author has been added to forge.trusted since it was passed over.
  bool is_trusted_since(const Remark& remark, const forge::Comment& comment) const {
    return remark.handling == Handling::ignored && is_listed(round_.settings().trusted, comment.author) &&
           counts(comment);
  }

  void take(Remark& remark, const forge::Comment& comment, const std::string& text) {
    remark.handling = round_.settings().feedback && !offer_.link.from_fork ? Handling::taken : Handling::open;
    remark.is_bot = is_bot(comment);
    remark.head = offer_.change.pushed;
    if (remark.handling == Handling::open) return;
    has_person = has_person || !remark.is_bot;
    remarks.push_back(text);
  }

  void read(const std::string& key, const forge::Comment& comment, std::string_view verb) {
    const auto [entry, is_new] = offer_.link.remarks.try_emplace(key);
    if ((is_new || is_trusted_since(entry->second, comment)) && counts(comment))
      take(entry->second, comment,
           fmt::format("{} {}:\n{}", comment.author, verb, clip(visible_text(comment.body), longest_remark)));
  }

  void read(const forge::Thread& thread) {
    if (thread.resolved || thread.comments.empty()) return;
    Remark& remark = offer_.link.remarks["thread:" + thread.id];
    if (std::ranges::any_of(thread.comments,
                            [&](const forge::Comment& each) { return is_trusted_since(remark, each); }))
      remark.read_to.clear();
    if (remark.read_to == thread.comments.back().id) return;
    const auto last_read = std::ranges::find(thread.comments, remark.read_to, &forge::Comment::id);
    const forge::Comment* newest = nullptr;
    std::string text = thread.path.empty()
                           ? "On the whole change:"
                           : fmt::format("On {}{}, line {}:", place_, thread.path, thread.line);
    for (auto comment = thread.comments.begin(); comment != thread.comments.end(); ++comment) {
      if (!counts(*comment)) continue;
      text += fmt::format("\n{}: {}", comment->author, clip(visible_text(comment->body), longest_remark));
      if (last_read == thread.comments.end() || comment > last_read) newest = &*comment;
    }
    remark.read_to = thread.comments.back().id;
    if (newest != nullptr) take(remark, *newest, text);
  }

  Round& round_;
  Offer& offer_;
  std::string place_;
};

// A person's word starts the attempts again, but does not lift a limit or undo a stop.
bool can_take_feedback(const Task& task) {
  return task.status == Status::review || task.status == Status::accepted ||
         task.phase == Phase::checks_failed || task.phase == Phase::no_progress ||
         task.phase == Phase::conflict || task.phase == Phase::failed;
}

std::string reply_to(const Ledger& ledger, const Offer& offer, const Remark& remark) {
  std::string said;
  for (const Session& session : sessions_of(ledger, offer.change.task_id)) {
    if (session.kind == SessionKind::feedback && session.outcome == Outcome::finished)
      said = session.last_message;
  }
  const std::string lead = remark.head == offer.change.pushed
                               ? "The agent has read this, and changed nothing."
                               : fmt::format("Addressed in {}.", offer.change.pushed);
  return said.empty() ? lead : fmt::format("{}\n\n{}", lead, defused(clip(said, 4 * KiB)));
}

void reply_in_thread(Ledger& ledger, Offer& offer, const forge::Thread& thread, const Remark& remark) {
  const std::string key = fmt::format("reply:{}:{}:{}", offer.link.url, thread.id, remark.read_to);
  const std::string words = marker_for(ledger, key);
  const auto send = [&] {
    offer.forge.api().reply(offer.link.number, thread.id,
                            marked(reply_to(ledger, offer, remark), words, offer.forge.longest_text()));
    return std::string{};
  };
  const auto ask = [&]() -> std::optional<std::string> {
    for (const forge::Pull& pull : offer.forge.api().pulls({offer.link.number}, true)) {
      const auto fresh = std::ranges::find(pull.threads, thread.id, &forge::Thread::id);
      if (fresh == pull.threads.end() ||
          std::ranges::any_of(fresh->comments, [&](const forge::Comment& comment) {
            return marker_in(comment.body) == words;
          }))
        return "";
    }
    return std::nullopt;
  };
  carry_out(ledger, key, {send, ask});
}

// drudge's own reply may be there already, from a sync that was cut short.
bool has_unread(const Offer& offer, const forge::Thread& thread, const Remark& remark) {
  const auto last =
      std::find_if(thread.comments.rbegin(), thread.comments.rend(), [&](const forge::Comment& comment) {
        return comment.id == remark.read_to || !offer.forge.own_marker(comment);
      });
  return last == thread.comments.rend() || last->id != remark.read_to;
}

void answer(Ledger& ledger, Offer& offer) {
  const bool has_threads = offer.forge.traits().resolves_threads;
  Strings owed;
  const Remark* last = nullptr;
  for (auto& [key, remark] : offer.link.remarks) {
    if (remark.handling != Handling::taken) continue;
    const auto thread = std::ranges::find_if(
        offer.pull->threads,
        [&, &wanted = key](const forge::Thread& each) { return "thread:" + each.id == wanted; });
    if (!has_threads || thread == offer.pull->threads.end()) {
      owed.push_back(key + remark.read_to);
      last = &remark;
      continue;
    }
    // A bot would take a reply for a request.
    if (!remark.is_bot) reply_in_thread(ledger, offer, *thread, remark);
    if (remark.head == offer.change.pushed || thread->resolved || has_unread(offer, *thread, remark))
      continue;
    offer.forge.api().resolve(offer.link.number, thread->id);
    thread->resolved = true;
  }
  if (last != nullptr)
    comment_once(ledger, offer.forge, forge::On::pull, offer.link.number,
                 fmt::format("reply:{}:{}", offer.link.url, join(owed, ",")), reply_to(ledger, offer, *last));
  for (auto& entry : offer.link.remarks) {
    Remark& remark = entry.second;
    if (remark.handling == Handling::taken)
      remark.handling = remark.head == offer.change.pushed ? Handling::open : Handling::closed;
  }
}

}  // namespace

void answer_feedback(Round& round, Case& at) {
  for (Offer& offer : at.offers) {
    if (offer.pull) answer(round.site.ledger, offer);
  }
}

bool take_feedback(Round& round, Case& at) {
  if (!can_take_feedback(at.task)) return false;
  std::vector<PullLink> before;
  Strings remarks;
  bool has_person = false;
  for (Offer& offer : at.offers) {
    before.push_back(offer.link);
    if (!offer.pull) continue;
    const Reading reading{round, offer, at.changes.size() > 1};
    remarks.insert(remarks.end(), reading.remarks.begin(), reading.remarks.end());
    has_person = has_person || reading.has_person;
  }
  if (remarks.empty()) return false;
  if (at.task.status == Status::blocked && !has_person) {
    // A bot's remarks wait for the person who has to look anyway.
    for (std::size_t i = 0; i < before.size(); ++i) at.offers[i].link = before[i];
    return false;
  }
  if (has_person) at.task.attempts = at.task.stagnant = 0;
  Order order{.kind = SessionKind::feedback,
              .problem = "reviewers have asked for the changes below",
              .output = join(remarks, "\n\n")};
  if (const auto& owed = at.task.order) {
    if (!owed->problem.empty())
      order.output += fmt::format("\n\nBefore that, {}.\n{}", owed->problem, owed->output);
    order.merge_base = owed->merge_base;
  }
  at.task.line_place.reset();
  for (Change& change : at.changes) change.drop_candidate();
  send_back(at.task, std::move(order), Phase::checks_failed, round.project.settings.limits.attempts);
  at.record(round.site.ledger, "pull.feedback", {{"remarks", remarks.size()}});
  return true;
}

std::string open_feedback(const Offer& offer) {
  const auto handling = [&](const std::string& key) {
    const auto found = offer.link.remarks.find(key);
    return found == offer.link.remarks.end() ? std::nullopt : std::optional{found->second.handling};
  };
  const auto open = std::ranges::count_if(offer.pull->threads, [&](const forge::Thread& thread) {
    const auto state = handling("thread:" + thread.id);
    // Where drudge can resolve a thread, one that is open again has been reopened by a person.
    return !thread.resolved && state != Handling::ignored &&
           (state != Handling::closed || offer.forge.traits().resolves_threads);
  });
  if (open > 0)
    return fmt::format("{} {} open on {}", count_of(open, "review thread"), open == 1 ? "is" : "are",
                       offer.link.url);
  for (const auto& entry : stances(*offer.pull)) {
    const forge::Review& review = *entry.second;
    if (review.stance != forge::Stance::changes_requested) continue;
    if (!review.is_bot && !offer.forge.trusts_person(review.author).has_value())
      return fmt::format(
          "{} has asked for changes on {}, and the forge does not say whether they can write; dismiss the "
          "review, or list them in forge.trusted",
          review.author, offer.link.url);
    // One with no text of its own has it in its threads, or in the conversation.
    const auto is_theirs = [&](const forge::Thread& thread) {
      return !thread.comments.empty() && thread.comments.front().author == review.author;
    };
    const auto is_met = [&](const forge::Comment& comment) {
      return comment.author == review.author && handling("comment:" + comment.id) == Handling::closed;
    };
    const auto state = handling("review:" + review.id);
    const bool stands = state ? state != Handling::ignored && state != Handling::closed
                              : std::ranges::none_of(offer.pull->threads, is_theirs) &&
                                    std::ranges::none_of(offer.pull->comments, is_met) &&
                                    offer.forge.trusts(review);
    if (stands) return fmt::format("{} has asked for changes on {}", review.author, offer.link.url);
  }
  return {};
}

}  // namespace drudge
