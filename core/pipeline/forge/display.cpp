#include "pipeline/forge/display.hpp"

#include <algorithm>

#include "forge/effects.hpp"
#include "ledger/changes.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/passes.hpp"
#include "ledger/tasks.hpp"
#include "model/answers.hpp"
#include "model/forge_text.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/forge/triage.hpp"
#include "pipeline/review.hpp"
#include "session/prompt.hpp"
#include "util/log.hpp"

namespace drudge {
namespace {

// The forge's clock is not this machine's.
constexpr Duration clock_difference = 30s;
// How long an installation may take between its claim and its first label.
constexpr Duration time_to_label = 5min;

std::string heading_of(const Task& task) {
  switch (task.status) {
    case Status::inbox: return "is not queued";
    case Status::ready: return "is queued";
    case Status::in_progress:
      return task.phase == Phase::taken ? "is in a person's hands" : "is being worked on";
    case Status::review:
      return task.phase == Phase::ci_running  ? "is waiting for CI"
             : task.phase == Phase::ci_failed ? "needs a person"
                                              : "is waiting for a decision";
    case Status::accepted:
      return task.phase == Phase::waiting_forge ? "is accepted, and needs a person" : "is being merged";
    case Status::done: return "is done";
    case Status::blocked: return task.phase == Phase::question ? "has a question" : "needs a person";
    case Status::cancelled: break;
  }
  return "was cancelled";
}

std::string advice_for(const Task& task, const Settings& settings, bool has_pull) {
  if (task.phase == Phase::question) return "Answer in a comment here, and the agent goes on.";
  if (task.phase == Phase::awaiting_decision) {
    return fmt::format("To merge it, {}run `{}`.{}", has_pull ? "merge the pull request or " : "",
                       next_command(task),
                       settings.merge.policy == MergePolicy::manual
                           ? R"( A green pull request waits for that unless `merge.policy = "auto"`.)"
                           : "");
  }
  const bool needs_person = task.status == Status::blocked || task.phase == Phase::taken ||
                            task.phase == Phase::ci_failed || task.phase == Phase::no_changes;
  return needs_person ? fmt::format("Next: `{}`", next_command(task)) : "";
}

void add_answers(Strings& parts, const Ledger& ledger, const Task& task) {
  const Passes passes = passes_of(ledger, task.id);
  const Changes changes = changes_of(ledger, task.id);
  for (const auto& [kind, heading] : {std::pair{SessionKind::check, "Tests"},
                                      {SessionKind::judge, "Acceptance"},
                                      {SessionKind::audit, "Audit"},
                                      {SessionKind::split, "Parts"},
                                      {SessionKind::plan, "Plan"}}) {
    const Pass* pass = latest_done(passes, kind);
    const std::string text = pass != nullptr && pass->is_current(task, changes) ? answer_in_words(*pass) : "";
    if (!text.empty())
      parts.push_back(
          fmt::format("**{}**\n\n> {}", heading, replace_all(defused(clip(text, 12 * KiB)), "\n", "\n> ")));
  }
}

std::string status_text(const Round& round, const Task& task, const Connection& forge) {
  const Ledger& ledger = round.site.ledger;
  Strings parts{fmt::format("**drudge**: {} {} (`{}`).", task.id, heading_of(task), task.state())};
  if (!task.reason.empty())
    parts.push_back("> " + replace_all(defused(clip(task.reason, 8 * KiB)), "\n", "\n> "));
  const std::vector<PullLink> pulls = pulls_of(ledger, task.id);
  for (const PullLink& pull : pulls) {
    if (pull.number != 0 && pull.state != forge::State::closed && pull.care != Care::dropped)
      parts.push_back("Pull request: " + pull.url);
  }
  for (const TaskId& child : children_of(ledger, task.id)) {
    if (const auto issue = issue_of(ledger, child)) parts.push_back("Follow-up: " + issue->url);
  }
  if (std::string advice = advice_for(task, round.project.settings, !pulls.empty()); !advice.empty())
    parts.push_back(std::move(advice));
  add_answers(parts, ledger, task);
  return marked(
      join(parts, "\n\n"),
      fmt::format("status {} {}", installation_id(ledger), is_unclaimed(task) ? "released" : "claimed"),
      forge.longest_text());
}

Strings labels_of(const Task& task) {
  if (is_screened_out(task)) return {"drudge:needs-review"};
  if (is_unclaimed(task)) return {};
  const std::string phase = "drudge:" + replace_all(name_of(*task.phase), "_", "-");
  if (task.status == Status::blocked || task.phase == Phase::ci_failed || task.phase == Phase::no_changes ||
      task.phase == Phase::waiting_forge)
    return {"drudge:needs-human", phase};
  if (task.status == Status::ready) return {"drudge:waiting"};
  if (task.status == Status::accepted) return {"drudge:merging"};
  if (task.phase == Phase::awaiting_decision) return {"drudge:review"};
  return {task.phase == Phase::taken || task.phase == Phase::ci_running ? phase : "drudge:working"};
}

void store(Ledger& ledger, const Display& shown) {
  Transaction transaction{ledger};
  save_display(transaction, shown);
  transaction.commit();
}

// The words of a status comment's marker: "status", the installation, and whether it has the issue.
Strings status_marker(const forge::Comment& comment) {
  Strings words = split(marker_in(comment.body).value_or(""), ' ');
  return words.size() == 3 && words[0] == "status" ? words : Strings{};
}

void write_comment(Round& round, Connection& forge, Display& shown, const std::string& text) {
  Ledger& ledger = round.site.ledger;
  const std::string key = fmt::format("status:{}:{}:{}", shown.task_id, shown.number, shown.comment_id);
  bool is_written = false;
  try {
    if (!shown.comment_id.empty()) forge.api().edit_comment(shown.on, shown.number, shown.comment_id, text);
    is_written = !shown.comment_id.empty();
  } catch (const ForgeFailure& failure) {
    // Someone has deleted it.
    if (failure.trouble.kind != forge::TroubleKind::not_found) throw;
  }
  if (!is_written) {
    const auto find = [&]() -> std::optional<std::string> {
      for (const forge::Comment& comment : forge.api().comments(shown.on, shown.number)) {
        const Strings words = status_marker(comment);
        if (!words.empty() && words[1] == installation_id(ledger) && forge.own_marker(comment))
          return comment.id;
      }
      return std::nullopt;
    };
    // An earlier Task of the issue may have left one.
    const auto send = [&] {
      const auto earlier = find();
      is_written = !earlier;
      return earlier ? *earlier : forge.api().create_comment(shown.on, shown.number, text);
    };
    shown.comment_id = carry_out(ledger, key, {send, find});
    if (!is_written) forge.api().edit_comment(shown.on, shown.number, shown.comment_id, text);
  }
  shown.text = text;
  store(ledger, shown);
}

void write_labels(Round& round, Connection& forge, Display& shown, const Strings& wanted, Strings remove) {
  Strings add;
  std::ranges::copy_if(wanted, std::back_inserter(add), [&](const std::string& label) {
    return !contains(shown.labels, label) || contains(shown.labels, "");
  });
  std::ranges::copy_if(shown.labels, std::back_inserter(remove),
                       [&](const std::string& label) { return !label.empty() && !contains(wanted, label); });
  if (add.empty() && remove.empty()) return;
  // Until this is through, any of them may be there or not, which the empty name stands for.
  for (const std::string& label : add) {
    if (!contains(shown.labels, label)) shown.labels.push_back(label);
  }
  if (!contains(shown.labels, "")) shown.labels.emplace_back();
  store(round.site.ledger, shown);
  forge.api().set_labels(shown.on, shown.number, add, remove);
  shown.labels = wanted;
  store(round.site.ledger, shown);
}

std::optional<Display> place_of(const Ledger& ledger, const Task& task,
                                const std::optional<IssueLink>& issue) {
  std::optional<Display> shown = display_of(ledger, task.id);
  if (issue)
    return shown || task.status == Status::inbox
               ? shown
               : Display{task.id, issue->repository, forge::On::issue, issue->number};
  const std::vector<PullLink> pulls = pulls_of(ledger, task.id);
  for (const PullLink& pull : pulls) {
    if (pull.number == 0 || pull.care != Care::watched) continue;
    const bool is_there = shown && std::ranges::any_of(pulls, [&](const PullLink& each) {
                            return each.number == shown->number && each.repository == shown->repository &&
                                   each.state != forge::State::closed && each.care != Care::dropped;
                          });
    return is_there ? shown : Display{task.id, pull.repository, forge::On::pull, pull.number};
  }
  return shown;
}

}  // namespace

void display(Round& round, const TaskId& id) try {
  Ledger& ledger = round.site.ledger;
  const auto task = find_task(ledger, id);
  auto issue = issue_of(ledger, id);
  auto shown = task ? place_of(ledger, *task, issue) : std::nullopt;
  // An issue of the backlog that is closed was never drudge's to write on.
  if (!shown || (shown->comment_id.empty() && task->status == Status::cancelled)) return;
  Connection& forge = round.forges.to(shown->repository);
  if (const std::string text = status_text(round, *task, forge); text != shown->text)
    write_comment(round, forge, *shown, text);
  const bool lets_go =
      issue && !task->is_open() && (issue->was_asking || (issue->is_open && task->status == Status::done));
  write_labels(round, forge, *shown, labels_of(*task),
               lets_go && issue->was_asking ? Strings{round.settings().queue_label} : Strings{});
  if (!lets_go) return;
  if (task->status == Status::done && issue->is_open &&
      forge.api().issue(issue->number).state == forge::State::open)
    forge.api().close_issue(issue->number);
  issue->was_asking = false;
  issue->is_open = issue->is_open && task->status != Status::done;
  Transaction transaction{ledger};
  save_issue(transaction, *issue);
  transaction.commit();
} catch (const ForgeFailure& failure) {
  // A locked or deleted issue stops no work.
  if (failure.is_general()) throw;
  log(LogLevel::warn, fmt::format("cannot show {} on the forge: {}", id, failure.what()));
}

std::optional<std::string> claim(Round& round, const Task& task, const IssueLink& issue,
                                 const Strings& labels, const std::vector<forge::Comment>& comments) {
  Connection& forge = round.forges.to(issue.repository);
  const std::string ours = installation_id(round.site.ledger);
  // Anyone can write a claim, but only someone with rights can add the label that follows a true one.
  const bool is_labelled = std::ranges::any_of(labels, [&](const std::string& label) {
    return label.starts_with("drudge:") && label != round.settings().queue_label;
  });
  std::optional<std::string> holder;
  const auto is_ours = [&](const std::vector<forge::Comment>& all) {
    for (const forge::Comment& comment : all) {
      const Strings words = status_marker(comment);
      if (words.empty() || words[2] != "claimed") continue;
      const auto trusted =
          comment.is_bot && !forge.own_marker(comment) ? std::nullopt : forge.trusts_person(comment.author);
      if (!trusted.value_or(is_labelled || now() < comment.created_at + time_to_label)) continue;
      if (words[1] != ours) holder = comment.author;
      break;
    }
    return !holder;
  };
  Display shown = display_of(round.site.ledger, task.id)
                      .value_or(Display{task.id, issue.repository, forge::On::issue, issue.number});
  Task queued = task;
  queued.move_to(Phase::queued);
  if (is_ours(comments)) {
    // They are in the description, and answer no later question.
    for (const forge::Comment& comment : comments) {
      if (!contains(shown.heard, comment.id)) shown.heard.push_back(comment.id);
    }
    write_comment(round, forge, shown, status_text(round, queued, forge));
    if (is_ours(forge.api().comments(forge::On::issue, issue.number))) return std::nullopt;
  }
  if (!shown.comment_id.empty() && contains(shown.text, "claimed -->"))
    write_comment(round, forge, shown, status_text(round, task, forge));
  return holder;
}

void hear_answers(Round& round, const TaskId& id) {
  Ledger& ledger = round.site.ledger;
  auto shown = display_of(ledger, id);
  if (!shown) return;
  Connection& forge = round.forges.to(shown->repository);
  const std::vector<forge::Comment> comments = forge.api().comments(shown->on, shown->number);
  const TaskLock lock{ledger, id};
  auto task = find_task(ledger, id);
  if (!task || task->phase != Phase::question) return;
  Strings answers;
  std::string actor;
  const std::size_t heard_before = shown->heard.size();
  for (const forge::Comment& comment : comments) {
    if (contains(shown->heard, comment.id) || comment.created_at < task->updated_at - clock_difference)
      continue;
    shown->heard.push_back(comment.id);
    if (marker_in(comment.body) || comment.is_bot || !forge.trusts_person(comment.author).value_or(false) ||
        visible_text(comment.body).empty())
      continue;
    answers.push_back(
        fmt::format("{}: {}", actor = comment.author, clip(visible_text(comment.body), 16 * KiB)));
  }
  if (shown->heard.size() == heard_before) return;
  Transaction transaction{ledger};
  save_display(transaction, *shown);
  if (!answers.empty()) {
    prepare_resume(*task, "The answer, from the forge:\n\n" + fenced("comment", join(answers, "\n\n")));
    task->move_to(Phase::queued, actor + " has answered");
    record_decision(transaction, *task, changes_of(ledger, id),
                    {.decision = Verdict::retry, .actor = actor, .reason = clip(answers.back(), KiB)});
  }
  transaction.commit();
}

}  // namespace drudge
