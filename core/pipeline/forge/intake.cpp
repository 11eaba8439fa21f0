#include "pipeline/forge/intake.hpp"

#include <algorithm>

#include "forge/effects.hpp"
#include "ledger/changes.hpp"
#include "ledger/events.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/parts.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/forge_text.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/control.hpp"
#include "pipeline/forge/display.hpp"
#include "pipeline/forge/tend.hpp"
#include "pipeline/forge/triage.hpp"
#include "pipeline/review.hpp"
#include "util/crypto.hpp"
#include "util/json_codec.hpp"
#include "util/log.hpp"

namespace drudge {
namespace {

void set_text(Task& task, const forge::Item& issue) {
  const std::string title =
      clip(replace_all(replace_all(visible_text(issue.title), "\n", " "), "\t", " "), longest_title / 2);
  for (std::string* text : {&task.objective, &task.acceptance}) {
    if (*text == task.title) text->clear();
  }
  task.title = title.empty() ? fmt::format("Issue {}", issue.number) : title;
  task.description = clip(visible_text(issue.body), longest_description / 2);
  tidy_ticket(task);
}

bool has_any(const Strings& labels, const Strings& wanted) {
  return std::ranges::any_of(labels, [&](const std::string& label) { return is_listed(wanted, label); });
}

class Taker {
 public:
  Taker(Round& round, const std::string& repository, Intake& result)
      : round_{round},
        ledger_{round.site.ledger},
        settings_{round.settings()},
        forge_{round.forges.to(repository)},
        triager_{round, forge_},
        result_{result} {}

  void run() {
    std::vector<forge::Item> issues = forge_.api().open_issues();
    std::ranges::sort(issues, {}, &forge::Item::number);
    for (IssueLink& link : issues_in(ledger_, round_.project.id, forge_.path()))
      links_[link.number] = std::move(link);
    add_new(issues);
    for (const forge::Item& issue : issues) {
      const auto link = links_.extract(issue.number);
      if (!link) continue;
      look_at(issue, link.mapped());
      if (round_.project.settings.triage.label != Labeller::off)
        triager_.label(issue, link.mapped(), is_automatic(issue));
    }
    for (auto& entry : links_) {
      if (entry.second.is_open) look_for(entry.second);
    }
  }

 private:
  void save(const IssueLink& link) {
    Transaction transaction{ledger_};
    save_issue(transaction, link);
    transaction.commit();
  }

  Task add(Transaction& transaction, const forge::Item& issue, IssueLink& link) {
    Task task;
    task.ticket = issue.url;
    task.project_id = round_.project.id;
    task.seed_key = fmt::format("forge:{}:{}", round_.project.id, issue.url);
    while (find_seeded_task(ledger_, task.seed_key)) task.seed_key += "+";
    set_text(task, issue);
    add_task(transaction, task);
    link.task_id = task.id;
    link.text_hash = hash_of(issue);
    save_issue(transaction, link);
    result_.added.push_back(task.id);
    return task;
  }

  // All in one transaction, since a backlog may be long.
  void add_new(const std::vector<forge::Item>& issues) {
    std::optional<Transaction> transaction;
    for (const forge::Item& issue : issues) {
      if (links_.contains(issue.number)) continue;
      // One of drudge's own is linked to its follow-up by whoever files it.
      const auto words = marker_in(issue.body);
      if (words && words->starts_with("issue " + installation_id(ledger_))) continue;
      if (!transaction) transaction.emplace(ledger_);
      add(*transaction, issue,
          links_[issue.number] = {
              round_.project.id, forge_.path(), issue.number, issue.url, {}, true, false, words.has_value()});
    }
    if (transaction) transaction->commit();
  }

  bool is_automatic(const forge::Item& issue) {
    if (settings_.auto_labels.empty() && settings_.auto_authors.empty()) return false;
    if (has_any(issue.labels, settings_.skip_labels) ||
        (!settings_.auto_labels.empty() && !has_any(issue.labels, settings_.auto_labels)))
      return false;
    return settings_.auto_authors.empty() ? forge_.trusts(issue)
                                          : is_listed(settings_.auto_authors, issue.author);
  }

  void look_at(const forge::Item& issue, IssueLink& link) {
    const bool has_label = is_listed(issue.labels, settings_.queue_label);
    const bool has_changed = issue.updated_at != link.updated_at || has_label != link.was_asking ||
                             !link.is_open || hash_of(issue) != link.text_hash;
    if (!has_changed &&
        (link.was_queued || (settings_.auto_labels.empty() && settings_.auto_authors.empty())))
      return;
    const std::string before = json::encode(link);
    link.is_open = true;
    link.updated_at = issue.updated_at;
    follow_text(issue, link);
    if (has_label ? !link.was_asking
                  : !link.was_queued && is_automatic(issue) && passes_screen(issue, link)) {
      queue_issue(link, has_label);
    } else if (!has_label && link.was_asking) {
      take_back(link);
    }
    if (json::encode(link) != before) save(link);
  }

  bool passes_screen(const forge::Item& issue, const IssueLink& link) {
    const auto objection = triager_.screen(issue, link);
    if (objection && !objection->empty()) note(link, *objection);
    return objection && objection->empty();
  }

  // Once a Task is queued, an outsider's edit no longer reaches it.
  void follow_text(const forge::Item& issue, IssueLink& link) {
    if (std::exchange(link.text_hash, hash_of(issue)) == hash_of(issue) || !link.task_id) return;
    const Status status = get_task(ledger_, *link.task_id).status;
    if (status != Status::inbox && (status != Status::ready || !forge_.trusts(issue))) return;
    const std::string comments =
        status == Status::ready ? trusted_comments(forge_.api().comments(forge::On::issue, link.number)) : "";
    const TaskLock lock{ledger_, *link.task_id};
    Transaction transaction{ledger_};
    Task task = get_task(ledger_, *link.task_id);
    if (task.status != status) return;
    set_text(task, issue);
    task.description += comments;
    tidy_ticket(task);
    save_task(transaction, task, "task.updated");
    transaction.commit();
  }

  // Empty when it may be queued.
  std::string objection_to(const forge::IssueDetail& issue) {
    // Where the forge will not say who can write, it has itself required that of anyone who labels another's
    // issue.
    const bool labeller_counts =
        is_listed(settings_.bots, issue.labelled_by) ||
        forge_.trusts_person(issue.labelled_by).value_or(issue.labelled_by != issue.author);
    const bool author_counts = forge_.trusts(issue);
    if (!labeller_counts && !(issue.labelled_by.empty() && author_counts)) {
      return fmt::format("{} was added by {}, who is not trusted", settings_.queue_label,
                         issue.labelled_by.empty() ? "someone unknown" : issue.labelled_by);
    }
    if (!author_counts && issue.edited_since)
      return fmt::format(
          "{} may have edited it after it was labelled; read it, then remove the label and add it again",
          issue.author);
    return {};
  }

  void note(const IssueLink& link, const std::string& why) {
    result_.notes.push_back(fmt::format("{} is not queued: {}", link.url, why));
    if (!link.task_id) return;
    const TaskLock lock{ledger_, *link.task_id};
    Transaction transaction{ledger_};
    Task task = get_task(ledger_, *link.task_id);
    if (task.status != Status::inbox || task.reason == why) return;
    task.reason = why;
    save_task(transaction, task, "task.updated");
    transaction.commit();
  }

  std::string trusted_comments(const std::vector<forge::Comment>& comments) {
    std::string text;
    for (const forge::Comment& comment : comments) {
      if (!marker_in(comment.body) && forge_.trusts(comment))
        text +=
            fmt::format("\n\nComment by {}:\n{}", comment.author, clip(visible_text(comment.body), 16 * KiB));
    }
    return clip(text, longest_description / 4);
  }

  void queue_issue(IssueLink& link, bool by_label) {
    // The list may be older than what drudge has done since.
    const forge::IssueDetail issue = forge_.api().issue(link.number, settings_.queue_label);
    if (issue.state != forge::State::open || (by_label && !is_listed(issue.labels, settings_.queue_label)))
      return;
    // Words that the screen has not seen wait for the next poll.
    if (!by_label && hash_of(issue) != link.text_hash) return;
    if (const std::string objection = by_label ? objection_to(issue) : ""; !objection.empty())
      return note(link, objection);
    auto task = link.task_id ? find_task(ledger_, *link.task_id) : std::nullopt;
    if (!by_label && (!task || task->status != Status::inbox)) {
      link.was_queued = true;
      return;
    }
    if (!task || !task->is_open()) {
      Transaction transaction{ledger_};
      task = add(transaction, issue, link);
      transaction.commit();
    }
    std::string comments;
    if (task->status == Status::inbox) {
      const std::vector<forge::Comment> all = forge_.api().comments(forge::On::issue, link.number);
      if (const auto holder = claim(round_, *task, link, issue.labels, all))
        return note(link, fmt::format("another drudge installation has claimed it, as {}", *holder));
      comments = trusted_comments(all);
    }
    link.was_asking = by_label;
    link.was_queued = true;
    start(link, issue, comments);
  }

  void start(const IssueLink& link, const forge::IssueDetail& issue, const std::string& comments) {
    const TaskLock lock{ledger_, *link.task_id};
    Transaction transaction{ledger_};
    save_issue(transaction, link);
    Task task = get_task(ledger_, *link.task_id);
    const std::string actor = issue.labelled_by.empty() ? "the forge" : issue.labelled_by;
    if (task.status == Status::inbox) {
      set_text(task, issue);
      task.description += comments;
      tidy_ticket(task);
      queue(task);
      save_task(transaction, task, "task.triaged", {{"actor", actor}});
      result_.queued.push_back(task.id);
    } else if (task.status == Status::blocked) {
      prepare_resume(task, "");
      task.move_to(Phase::queued);
      record_decision(
          transaction, task, changes_of(ledger_, task.id),
          {.decision = Verdict::retry, .actor = actor, .reason = "labelled " + settings_.queue_label});
      result_.queued.push_back(task.id);
    }
    transaction.commit();
  }

  // Work that has begun is stopped and kept, so that the label can start it again.
  void take_back(IssueLink& link) {
    if (is_listed(forge_.api().issue(link.number).labels, settings_.queue_label)) return;
    link.was_asking = false;
    if (!link.task_id) return;
    for (const Task& part : parts_of(ledger_, *link.task_id)) withdraw(part.id, nullptr);
    withdraw(*link.task_id, &link);
  }

  void withdraw(const TaskId& id, const IssueLink* link) {
    const TaskLock lock{ledger_, id};
    Transaction transaction{ledger_};
    Task task = get_task(ledger_, id);
    if (is_unclaimed(task) || task.phase == Phase::stopped || task.phase == Phase::taken) return;
    const std::string why = fmt::format("the label {} was removed", settings_.queue_label);
    const bool has_begun = task.status == Status::blocked ||
                           !std::ranges::all_of(sessions_of(ledger_, id), &Session::is_read_only);
    task.move_to(has_begun ? std::optional{Phase::stopped} : std::nullopt, why);
    save_task(transaction, task, "task.stopped", {{"actor", "the forge"}});
    if (link != nullptr) save_issue(transaction, *link);
    transaction.commit();
    settle(round_.site, lock, id);
    result_.taken_back.push_back(id);
  }

  bool is_still_open(const IssueLink& link) const try {
    return forge_.api().issue(link.number).state == forge::State::open;
  } catch (const ForgeFailure& failure) {
    if (failure.is_general()) throw;
    return false;
  }

  // It is no longer in the list of open issues.
  void look_for(IssueLink& link) {
    const auto is_open = [&] { return link.task_id && get_task(ledger_, *link.task_id).is_open(); };
    if (is_open()) {
      if (is_still_open(link)) return;
      // The merge of its own pull request closes an issue too.
      tend(round_, {*link.task_id});
    }
    if (is_open()) {
      cancel_task(round_.site, *link.task_id, "the forge", link.url + " was closed");
      result_.taken_back.push_back(*link.task_id);
    }
    link.is_open = false;
    save(link);
  }

  Round& round_;
  Ledger& ledger_;
  const ForgeSettings& settings_;
  Connection& forge_;
  Triager triager_;
  Intake& result_;
  std::map<int, IssueLink> links_;
};

}  // namespace

std::string hash_of(const forge::Item& issue) { return sha256(issue.title + "\n" + issue.body); }

void take_in(Round& round, const std::string& repository, Intake& result) {
  Taker{round, repository, result}.run();
}

}  // namespace drudge
