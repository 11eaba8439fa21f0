// Checked work goes to the forge: the push, and then the pull request.
#include <algorithm>

#include "forge/effects.hpp"
#include "forge/remote.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/notifications.hpp"
#include "model/forge_text.hpp"
#include "pipeline/forge/round.hpp"
#include "pipeline/merge.hpp"
#include "pipeline/polish.hpp"
#include "util/crypto.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

std::string push_key(const PullLink& link, const Commit& commit) {
  return fmt::format("push:{}:{}:{}:{}", link.task_id, link.repository, link.branch, commit);
}

// A branch of that name on the forge is somebody else's, perhaps another installation's.
std::string free_branch(const Ledger& ledger, const Offer& offer) {
  PullLink link = offer.link;
  const std::vector<PullLink> earlier = pulls_of(ledger, link.task_id);
  for (int number = 1;; ++number) {
    link.branch = number == 1 ? offer.change.branch : fmt::format("{}-{}", offer.change.branch, number);
    const Commit tip = remote_tip(offer.forge, link.branch);
    const bool is_used = std::ranges::any_of(earlier, [&](const PullLink& other) {
      return other.branch == link.branch && other.repository == link.repository;
    });
    if (!is_used && (tip.empty() || tip == offer.change.head)) return link.branch;
  }
}

void push_head(Round& round, Case& at, Offer& offer) {
  Ledger& ledger = round.site.ledger;
  Change& change = offer.change;
  if (offer.link.from_fork)
    throw Conflict{fmt::format("cannot push to {}: its branch is in a fork", offer.link.url),
                   Hint{"the new commits are on " + change.branch}};
  if (offer.link.branch.empty()) {
    offer.link.branch = free_branch(ledger, offer);
    at.save_links(ledger);
  }
  // Before the pull request is open, an earlier push may have arrived unrecorded.
  const Commit before = offer.pull ? change.pushed : remote_tip(offer.forge, offer.link.branch);
  if (!before.empty() && before != change.head && !is_own_push(ledger, offer.link, before) &&
      (before != change.pushed || !offer.forge.git().is_ancestor(before, change.head))) {
    throw Conflict{fmt::format("cannot push {}: that would drop {}, which someone else pushed",
                               offer.link.branch, abbreviated(before)),
                   Hint{fmt::format("run drudge task take {}, pull that commit into {}, and hand it back",
                                    at.task.id, change.branch)}};
  }
  const auto send = [&] {
    push(offer.forge, offer.link.branch, change.head, before);
    return std::string{};
  };
  const auto ask = [&] {
    return remote_tip(offer.forge, offer.link.branch) == change.head ? std::optional{std::string{}}
                                                                     : std::nullopt;
  };
  // A head can come back, as when an agent undoes a commit.
  const std::string key = push_key(offer.link, change.head);
  find_effect(ledger, key).value_or(Effect{}).state == EffectState::published && !ask()
      ? send()
      : carry_out(ledger, key, {send, ask});
  change.pushed = change.head;
  offer.link.start_over(now());
  at.record(ledger, "pull.pushed", {{"head", change.head.text}});
}

std::string template_of(const Offer& offer) {
  for (const std::string& path : offer.forge.traits().templates) {
    const Finished shown =
        offer.forge.git().attempt({"cat-file", "blob", fmt::format("{}:{}", offer.change.base, path)});
    if (shown.ok()) return visible_text(shown.out);
  }
  return {};
}

PullText text_of(Round& round, const Case& at, const Offer& offer) {
  const Ledger& ledger = round.site.ledger;
  const std::string message =
      work_message(offer.forge.git(), at.task, offer.change, attribution_of(ledger, at.task.id));
  const std::string title = first_line(message);
  std::string body{trim(std::string_view{message}.substr(title.size()))};
  const std::string form = template_of(offer);
  const bool follows_form = std::ranges::any_of(lines(form), [&](const std::string& line) {
    return line.starts_with('#') && contains(lower(body), lower(trim(line)));
  });
  if (!form.empty() && !follows_form) body += "\n\n" + form;
  std::string links;
  if (const auto issue = issue_of(ledger, at.task.id)) {
    // A Task of several pull requests is done only with the last.
    const bool closes = issue->repository == offer.change.repository &&
                        std::ranges::count_if(at.changes, &Change::has_work) == 1;
    links = closes ? fmt::format("\n\nCloses #{}", issue->number) : "\n\nPart of " + issue->url;
  }
  if (offer.change.stands_on_blocker())
    links += fmt::format("\n\nStacked on {}, which merges first.", abbreviated(offer.change.stacked_on));
  const std::size_t room = offer.forge.longest_text() - links.size() - 200;
  return {clip(defused(title), longest_pull_title),
          marked(clip(defused(body), room) + links, marker_for(ledger, "pull:" + at.task.id.text),
                 offer.forge.longest_text())};
}

void open_pull(Round& round, Case& at, Offer& offer) {
  const Forge& api = offer.forge.api();
  PullLink& link = offer.link;
  const PullText text = text_of(round, at, offer);
  const auto find = [&]() -> std::optional<std::string> {
    const auto found = api.find_pull(link.branch, offer.change.base_branch);
    const bool is_ours = found && (found->state == forge::State::open ||
                                   offer.forge.own_marker(*found) == marker_in(text.body));
    return is_ours ? std::optional{json::encode(std::vector{std::to_string(found->number), found->url})}
                   : std::nullopt;
  };
  const auto send = [&] {
    if (auto found = find()) return *found;
    const forge::Item made =
        api.create_pull(link.branch, offer.change.base_branch, text, round.settings().draft);
    return json::encode(std::vector{std::to_string(made.number), made.url});
  };
  const auto result = json::decode<Strings>(
      carry_out(round.site.ledger, fmt::format("pull:{}:{}:{}", at.task.id, link.repository, link.branch),
                {send, find}));
  link.number = std::stoi(result.at(0));
  link.url = result.at(1);
  link.text_hash = sha256(at.task.summary);
  link.start_over(now());
  at.record(round.site.ledger, "pull.opened", {{"url", link.url}}, [&](Transaction& transaction) {
    raise(transaction,
          {Occasion::pr_opened, "pr_opened:" + link.url,
           fmt::format("{} has a pull request: {}\n{}", at.task.id, clip(at.task.title, 200), link.url),
           at.task.id});
  });
}

}  // namespace

bool is_own_push(const Ledger& ledger, const PullLink& link, const Commit& commit) {
  return find_effect(ledger, push_key(link, commit)).has_value();
}

bool publish(Round& round, Case& at) {
  bool published = false;
  for (Offer& offer : at.offers) {
    if (offer.change.head != offer.change.pushed || offer.link.branch.empty()) {
      push_head(round, at, offer);
      published = true;
    }
    if (offer.link.number == 0) {
      open_pull(round, at, offer);
      published = true;
    } else if (!offer.link.tracked && offer.link.text_hash != sha256(at.task.summary)) {
      offer.forge.api().edit_pull(offer.link.number, {.text = text_of(round, at, offer)});
      offer.link.text_hash = sha256(at.task.summary);
    }
  }
  return published;
}

}  // namespace drudge
