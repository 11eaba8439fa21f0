#include "commands/task_view.hpp"

#include <algorithm>

#include "commands/waiting.hpp"
#include "ledger/changes.hpp"
#include "ledger/contests.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/actions.hpp"
#include "model/lifecycle.hpp"
#include "session/gateway.hpp"
#include "session/run_directory.hpp"

namespace drudge {
namespace {

template <class Text>
std::optional<Text> unless_empty(Text text) {
  return text.empty() ? std::nullopt : std::optional{std::move(text)};
}

void explain_waiting(Context& context, const Task& task, TaskView& view) {
  if (const auto ahead = task.line_place ? task_ahead_in_line(context.ledger(), task) : std::nullopt) {
    view.reason = fmt::format("{} is ahead in the merge line", *ahead);
  }
  if (task.phase == Phase::ci_running || task.phase == Phase::merging) {
    if (const auto trouble = poll_of(context.ledger(), *task.project_id).trouble)
      view.reason = trouble->message;
  }
  if (task.status != Status::ready) return;
  const Obstacle obstacle = why_waiting(context.ledger(), task, settings_of(context, task));
  view.phase = obstacle.phase;
  // The reason that it came back to the queue stays, unless the obstacle says it better.
  const bool keeps_reason =
      !task.reason.empty() && (obstacle.phase == Phase::queued || obstacle.phase == Phase::paused);
  view.reason = (keeps_reason ? task.reason + "; " : "") + obstacle.reason +
                (obstacle.hint.text.empty() ? "" : "; " + obstacle.hint.text);
  const bool person_may_run = obstacle.phase == Phase::queued || obstacle.phase == Phase::paused ||
                              obstacle.phase == Phase::waiting_limit;
  if (!person_may_run) view.next.reset();
}

std::string lease_status(Outcome outcome) {
  constexpr std::array names{"active", "active", "finished", "failed", "failed", "cancelled", "expired"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::string warning_about(const Session& session, bool quiet) {
  if (quiet) return "the agent has gone quiet";
  if (session.outcome != Outcome::working) return {};
  if (session.lease_until && *session.lease_until <= now()) return "its lease has run out";
  return session.stagnant > 0 ? "its last evidence was not new" : "";
}

std::vector<RefusedHost> refused_hosts(const Sessions& sessions) {
  std::vector<RefusedHost> refused;
  for (const Session& session : sessions) {
    if (session.writes()) refused.clear();
    for (const std::string& host :
         session.run_dir.empty() ? Strings{} : RunDirectory{session.run_dir}.refused_hosts()) {
      if (std::ranges::count(refused, host, &RefusedHost::host) == 0)
        refused.push_back({host, setting_that_allows(host)});
    }
  }
  return refused;
}

std::string spend_in_words(const Spend& spend) {
  if (spend.tokens == 0 && spend.cost_usd == Money{}) return {};
  std::string text = count_of(spend.tokens, "token");
  if (spend.cost_usd != Money{})
    text += fmt::format(", {}{}", format_money(spend.cost_usd), spend.cost_estimated ? " (estimated)" : "");
  if (spend.unpriced_tokens > 0) text += fmt::format("; {} have no price", spend.unpriced_tokens);
  return text;
}

}  // namespace

SessionView view_session(const Session& session) {
  const bool working = session.outcome == Outcome::working;
  const bool quiet = working && session.runs_agent() && RunDirectory{session.run_dir}.is_quiet(now());
  return {session,
          session.id,
          session.task_id,
          session.number,
          session.kind,
          unless_empty(session.harness),
          unless_empty(session.model),
          quiet ? Outcome::needs_babysitting : session.outcome,
          unless_empty(session.agent_session_id),
          unless_empty(session.run_dir),
          session.slot,
          session.supervisor_pid,
          session.exit_code,
          session.turns,
          to_seconds(working ? now() - session.started_at : session.duration),
          session.last_message,
          session.error,
          session.refusal,
          session.subject,
          session.checked,
          session.started_at,
          session.ended_at,
          session.owner,
          lease_status(session.outcome),
          session.lease_until,
          session.progress,
          session.stagnant,
          session.outcome == Outcome::stopped ? session.error : "",
          warning_about(session, quiet),
          unless_empty(session.prompt_version)};
}

TaskView view_task(Context& context, const TaskId& id) {
  const Ledger& ledger = context.ledger();
  const Snapshot snapshot{ledger};
  const Task task = get_task(ledger, id);
  const Sessions sessions = sessions_of(ledger, task.id);
  TaskView view{task,
                total_spend(sessions_for(ledger, task.id)),
                task.id,
                task.status,
                task.phase,
                task.reason,
                unless_empty(next_command(task))};
  if (task.project_id) view.project = get_project(ledger, *task.project_id).name;
  view.attempts = task.attempts;
  view.summary = task.summary;
  view.blocks = dependants_of(ledger, task.id);
  view.children = children_of(ledger, task.id);
  std::ranges::transform(sessions, std::back_inserter(view.sessions), view_session);
  for (const Change& change : changes_of(ledger, task.id)) {
    view.changes.push_back({change.repository, change.branch, change.base_branch, change.base, change.head,
                            change.verified == change.head, unless_empty(change.merged)});
    if (!view.branch) view.branch = change.branch;
  }
  for (const PullLink& pull : pulls_of(ledger, task.id)) {
    if (pull.number != 0) view.pull_requests.push_back(pull.url);
  }
  if (const auto issue = issue_of(ledger, task.id)) view.issue = issue->url;
  view.refused_hosts = refused_hosts(sessions);
  view.candidate_of = task.candidate_of;
  view.candidates = view_candidates(context, task.id);
  view.kept = kept_of(ledger, task.id);
  view.passes = view_passes(ledger, task, sessions);
  view.decisions = decisions_of(ledger, task.id);
  view.created_at_iso = iso(view.created_at = task.created_at);
  view.updated_at_iso = iso(view.updated_at = task.updated_at);
  for (const Action action : allowed_actions(task, sessions.size())) view.actions.push_back(name_of(action));
  explain_waiting(context, task, view);
  if (!view.sessions.empty() && !view.sessions.back().warning.empty()) {
    view.reason += (view.reason.empty() ? "" : "; ") + view.sessions.back().warning;
  }
  return view;
}

std::string ids_in_words(const std::vector<TaskId>& ids) {
  Strings texts;
  for (const TaskId& id : ids) texts.push_back(id.text);
  return list_some(texts, 20);
}

Cell state_cell(Status status, std::optional<Phase> phase) {
  constexpr std::array tones{Tone::plain,  Tone::plain, Tone::active, Tone::attention,
                             Tone::active, Tone::good,  Tone::bad,    Tone::faint};
  return {name_of(status) + (phase ? "/" + name_of(*phase) : ""), tones.at(static_cast<std::size_t>(status))};
}

Cell outcome_cell(Outcome outcome) {
  constexpr std::array tones{Tone::active, Tone::attention, Tone::good,     Tone::bad,
                             Tone::bad,    Tone::attention, Tone::attention};
  return {name_of(outcome), tones.at(static_cast<std::size_t>(outcome))};
}

std::string cost_in_words(Money cost, bool estimated) {
  return cost == Money{} ? "" : (estimated ? "~" : "") + format_money(cost);
}

void render_state(Page& page, const TaskView& task) {
  page.line({{task.id.text, Tone::strong}, state_cell(task.status, task.phase), task.title});
  const std::string look = task.phase == Phase::awaiting_decision && task.branch
                               ? fmt::format("drudge task diff {}\n", task.id)
                               : "";
  Strings refused;
  for (const auto& [host, setting] : task.refused_hosts)
    refused.push_back(fmt::format("{}; to allow it, set {}", host, setting));
  page.fields({{"  why", task.reason},
               {"  refused", {join(refused, "\n"), Tone::attention}},
               {"  branch", task.branch.value_or("")},
               {"  pull request", join(task.pull_requests, "\n")},
               {"  used", spend_in_words(task)},
               {"  next", look + task.next.value_or("")}});
  if (task.phase == Phase::comparing) render_candidates(page, task.candidates);
}

void render_sessions(Page& page, const std::vector<SessionView>& sessions) {
  std::vector<Row> rows;
  rows.reserve(sessions.size());
  for (const SessionView& session : sessions) {
    rows.push_back({fmt::format("  {}", session.number), name_of(session.kind),
                    session.harness.value_or(session.owner), outcome_cell(session.outcome),
                    format_duration(std::chrono::ceil<std::chrono::seconds>(from_seconds(session.seconds))),
                    session.tokens == 0 ? "" : std::to_string(session.tokens),
                    cost_in_words(session.cost_usd, session.cost_estimated),
                    session.error.empty() && !is_pass(session.kind) ? session.last_message : session.error});
  }
  page.table({"  #", "KIND", "BY", "OUTCOME", "TIME", "TOKENS", "COST", "LAST WORDS"}, rows);
}

void render_task(Page& page, const TaskView& task) {
  render_state(page, task);
  const auto unless_title = [&](const std::string& text) { return text == task.title ? "" : text; };
  if (task.phase != Phase::comparing) render_candidates(page, task.candidates);
  page.section("Ticket");
  page.fields({{"  project", task.project.value_or("")},
               {"  kind", fmt::format("{}, priority {}", name_of(task.kind), task.priority)},
               {"  objective", unless_title(task.objective)},
               {"  acceptance", unless_title(task.acceptance)},
               {"  criteria", join(task.acceptance_criteria, "\n")},
               {"  scope", task.scope == Strings{task.id.text} ? "" : join(task.scope, ", ")},
               {"  tags", join(task.tags, ", ")},
               {"  budget", task.token_budget ? count_of(*task.token_budget, "token") : ""},
               {"  depends on", ids_in_words(task.depends_on)},
               {"  blocks", ids_in_words(task.blocks)},
               {"  parent", task.parent.value_or(TaskId{}).text},
               {"  candidate of", task.candidate_of.value_or(TaskId{}).text},
               {"  children", ids_in_words(task.children)},
               {"  owner", task.owner},
               {"  ticket", task.ticket},
               {"  repos", join(task.repos, ", ")},
               {"  base", task.base},
               {"  agent", task.agent},
               {"  model", task.model},
               {"  added", local_time(task.created_at)}});
  if (!task.description.empty()) page.section("Description", task.description);
  if (!task.summary.empty()) page.section("The agent's summary", task.summary);
  render_passes(page, task.passes);
  if (!task.sessions.empty()) {
    page.section("Sessions");
    render_sessions(page, task.sessions);
  }
  if (!task.kept.empty()) page.section("Also kept");
  for (const Kept& kept : task.kept) page.line({"  " + kept.ref, {kept.why, Tone::faint}});
  if (!task.decisions.empty()) page.section("Decisions");
  for (const Decision& decision : task.decisions) {
    page.line({{"  " + local_time(decision.created), Tone::faint},
               fmt::format("{} by {}{}", name_of(decision.decision), decision.actor,
                           decision.reason.empty() ? "" : ": " + first_line(decision.reason))});
  }
}

}  // namespace drudge
