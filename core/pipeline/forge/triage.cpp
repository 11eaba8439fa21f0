#include "pipeline/forge/triage.hpp"

#include <algorithm>

#include "ledger/forge_links.hpp"
#include "ledger/passes.hpp"
#include "ledger/projects.hpp"
#include "ledger/tasks.hpp"
#include "model/triage.hpp"
#include "pipeline/passes.hpp"
#include "util/json_codec.hpp"
#include "util/log.hpp"

namespace drudge {
namespace {

// An older issue is backlog, on which no money is spent until it is about to start.
constexpr Duration new_for = 7 * 24h;
constexpr std::string_view screened_out = "the risk screen holds it for a person: ";

std::optional<Pass> triage_of(const Ledger& ledger, const Task& task) {
  const Passes passes = passes_of(ledger, task.id);
  const Pass* last = latest(passes, SessionKind::triage);
  const bool counts = last != nullptr && last->state != PassState::cut_short && last->is_current(task, {});
  return counts ? std::optional{*last} : std::nullopt;
}

std::optional<Task> task_in_inbox(const Ledger& ledger, const IssueLink& link) {
  auto task = link.task_id ? find_task(ledger, *link.task_id) : std::nullopt;
  return task && task->status == Status::inbox ? task : std::nullopt;
}

}  // namespace

// A stranger's issue spends no money.
bool Triager::gets_an_agent(const forge::Item& issue) {
  return round_.project.settings.triage.label == Labeller::agent &&
         (is_listed(round_.settings().auto_authors, issue.author) || forge_.trusts(issue));
}

void Triager::begin(const TaskId& id, bool by_agent) {
  Ledger& ledger = round_.site.ledger;
  const Settings& settings = round_.project.settings;
  // One at a time, so that the other Drudgers are left for the work itself.
  if (by_agent && is_triaging(ledger, round_.project.id)) return;
  const TaskLock lock{ledger, id};
  const auto task = find_task(ledger, id);
  if (!task || task->status != Status::inbox || drudger_occupied_by(ledger, id)) return;
  if (by_agent) {
    try {
      launch_pass(round_.site, round_.project, *task, {}, {SessionKind::triage}, Starter::scheduler);
    } catch (const HeldBack& held) {
      log(LogLevel::debug, held.what());
    }
    return;
  }
  Pass pass = new_pass({SessionKind::triage}, *task, {});
  pass.state = PassState::done;
  pass.answer = {json::encode(triage_by_keywords(*task, settings.triage.labels, settings.forge.auto_labels))};
  Transaction transaction{ledger};
  record_pass(transaction, pass);
  transaction.commit();
}

void Triager::label(const forge::Item& issue, const IssueLink& link, bool is_about_to_start) {
  Ledger& ledger = round_.site.ledger;
  const TriageSettings& settings = round_.project.settings.triage;
  if (settings.label == Labeller::off || writes_left_ == 0 || link.was_queued) return;
  const auto is_ours = [&](const std::string& label) { return is_listed(settings.labels, label); };
  const bool is_labelled = std::ranges::any_of(issue.labels, is_ours);
  if (is_labelled && !(is_about_to_start && settings.screen && gets_an_agent(issue))) return;
  const auto task = task_in_inbox(ledger, link);
  if (!task) return;
  if (!triage_of(ledger, *task))
    begin(task->id, (is_about_to_start || issue.created_at > now() - new_for) && gets_an_agent(issue));
  auto pass = triage_of(ledger, *task);
  if (!pass || pass->state != PassState::done || pass->sent) return;
  Strings labels = is_labelled ? Strings{} : json::decode<Triage>(pass->answer.text).labels;
  std::erase_if(labels, [&](const std::string& label) { return !is_ours(label); });
  try {
    if (!labels.empty()) --writes_left_;
    if (!labels.empty()) forge_.api().set_labels(forge::On::issue, issue.number, labels, {});
  } catch (const ForgeFailure& failure) {
    if (failure.is_general()) throw;
    log(LogLevel::warn, fmt::format("cannot label {}: {}", issue.url, failure.what()));
  }
  pass->sent = true;
  Transaction transaction{ledger};
  save_pass(transaction, *pass);
  transaction.commit();
}

std::optional<std::string> Triager::screen(const forge::Item& issue, const IssueLink& link) {
  Ledger& ledger = round_.site.ledger;
  const auto task = task_in_inbox(ledger, link);
  if (!task || !round_.project.settings.triage.screen) return "";
  Strings risks = screen_risks(task->title + "\n" + task->description);
  if (risks.empty() && gets_an_agent(issue)) {
    const auto pass = triage_of(ledger, *task);
    if (!pass || pass->state == PassState::working || (pass->state == PassState::done && !pass->sent))
      return std::nullopt;
    risks = pass->state == PassState::done ? json::decode<Triage>(pass->answer.text).risks
                                           : Strings{"its triage failed: " + first_line(pass->error)};
  }
  if (risks.empty()) return "";
  if (!display_of(ledger, task->id)) {
    Transaction transaction{ledger};
    save_display(transaction, {task->id, link.repository, forge::On::issue, link.number});
    transaction.commit();
  }
  return fmt::format("{}{}; to run it, label it {}", screened_out, join(risks, ", "),
                     round_.settings().queue_label);
}

bool is_screened_out(const Task& task) {
  return task.status == Status::inbox && task.reason.starts_with(screened_out);
}

}  // namespace drudge
