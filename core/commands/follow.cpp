#include "commands/follow.hpp"

#include <algorithm>

#include "commands/task_view.hpp"
#include "ledger/contests.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/contest.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/forge/sync.hpp"
#include "session/daemon_record.hpp"
#include "session/run_directory.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_tool_input = 200;
constexpr Duration patience_with_a_forge = 15s;

std::string indented(std::string_view text) { return "  " + replace_all(trim(text), "\n", "\n  "); }

struct Describer {
  Row operator()(const event::Text& text) const {
    return trim(text.text).empty() ? Row{} : Row{indented(text.text)};
  }
  Row operator()(const event::Tool& tool) const {
    return {{"  " + tool.name, Tone::active},
            {clip(replace_all(tool.input, "\n", " "), longest_tool_input), Tone::faint}};
  }
  Row operator()(const event::Notice& notice) const {
    return {{"  ! " + first_line(notice.text), Tone::attention}};
  }
  Row operator()(const event::Refusal& refusal) const {
    return {{fmt::format("  refused ({}):", name_of(refusal.kind)), Tone::bad}, first_line(refusal.message)};
  }
  Row operator()(const event::Step& step) const {
    return step.command.empty() || step.stage == Stage::agent
               ? Row{}
               : Row{{"  " + name_of(step.stage), Tone::active}, step.command};
  }
  Row operator()(const auto&) const { return {}; }
};

// All that it still waits for are in the queue, or in a person's hands.
bool is_contest_stalled(const Ledger& ledger, const TaskId& id) {
  std::vector<Task> awaited = candidates_of(ledger, id);
  std::erase_if(awaited, std::not_fn(is_contending));
  return !awaited.empty() && std::ranges::none_of(awaited, &Task::is_under_way);
}

bool is_at_rest(const Ledger& ledger, const TaskId& id) {
  const Snapshot snapshot{ledger};
  const Task task = get_task(ledger, id);
  if (drudger_occupied_by(ledger, id)) return false;
  if (task.phase == Phase::comparing) return task.candidate_of || is_contest_stalled(ledger, id);
  if (task.phase != Phase::ci_running && task.phase != Phase::merging) return !task.is_under_way();
  return !poll_of(ledger, *task.project_id).is_worth_waiting(now(), patience_with_a_forge);
}

// With no scheduler, whoever waits does the polling. Returns when that is next due.
Deadline keep_forge_in_step(Site& site, const TaskId& id) {
  const Task task = get_task(site.ledger, id);
  if ((task.phase != Phase::ci_running && task.phase != Phase::merging) || find_daemon(site.ledger))
    return {};
  const Project project = project_of(site, task);
  if (project.settings.forge.is_local()) return {};
  sync_if_due(site, project, Extent::pulls);
  return Deadline{std::max<Duration>(sync_due_at(site.ledger, project.id) - now(), 1ms)};
}

}  // namespace

Row describe_event(const AgentEvent& event) { return std::visit(Describer{}, event); }

Row describe_start(const Session& session) {
  const std::string what = session.subject ? fmt::format("check the {}", name_of(*session.subject))
                           : session.harness.empty()
                               ? name_of(session.kind)
                               : fmt::format("{} with {}", name_of(session.kind), session.harness);
  return {{fmt::format("{} session {}: {}", session.task_id, session.number, what), Tone::strong},
          {session.slot ? fmt::format("on Drudger {}", *session.slot) : "", Tone::faint}};
}

Row describe_end(const Session& session) {
  Cell outcome = outcome_cell(session.outcome);
  outcome.text = "  " + outcome.text;
  const std::string cost = cost_in_words(session.cost_usd, session.cost_estimated);
  const auto time = std::max<Duration>(std::chrono::round<std::chrono::seconds>(session.duration), 1s);
  return {outcome,
          {fmt::format("({}{}{})", format_duration(time), cost.empty() ? "" : ", ", cost), Tone::faint},
          first_line(session.error)};
}

std::optional<fs::path> Follower::catch_up(const Ledger& ledger) {
  for (const Session& session : sessions_of(ledger, task_)) {
    if (session.number < number_) continue;
    if (!std::exchange(announced_, true)) observer_(session, nullptr, describe_start(session));
    if (!session.run_dir.empty()) {
      offset_ = RunDirectory{session.run_dir}.read_events(
          offset_, [&](const AgentEvent& event) { observer_(session, &event, describe_event(event)); });
    }
    if (session.outcome == Outcome::working) return session.run_dir;
    observer_(session, nullptr, describe_end(session));
    number_ = session.number + 1;
    announced_ = false;
    offset_ = 0;
  }
  const Task task = get_task(ledger, task_);
  if (on_wait && (task.phase == Phase::ci_running || task.phase == Phase::merging) &&
      std::exchange(reason_, task.reason) != task.reason && !task.reason.empty()) {
    on_wait({{task_.text, Tone::strong}, {first_line(task.reason), Tone::faint}});
  }
  return std::nullopt;
}

Follower progress_follower(Context& context, const TaskId& task, std::optional<int> first) {
  const bool is_candidate = get_task(context.ledger(), task).candidate_of.has_value();
  Follower follower{task, first.value_or(static_cast<int>(sessions_of(context.ledger(), task).size()) + 1),
                    [&context, is_candidate](const Session& session, const AgentEvent* event, Row line) {
                      // A pass's words are its answer, which is shown once it has been checked.
                      const bool is_answer =
                          session.is_read_only() && std::get_if<event::Text>(event) != nullptr;
                      if (line.empty() || is_answer) return;
                      // The lines of several candidates come mixed.
                      if (is_candidate && !line.front().text.starts_with(session.task_id.text))
                        line.insert(line.begin(), {session.task_id.text, Tone::faint});
                      context.caller().progress(line);
                    }};
  follower.on_wait = context.caller().progress;
  return follower;
}

void follow(Context& context, std::vector<Follower>& followers, const std::function<bool()>& enough) {
  Site& site = context.site();
  context.caller().on_interrupt(
      fmt::format("the work goes on in the background; to stop it, run: drudge stop {}",
                  followers.size() == 1 || get_task(site.ledger, followers.front().task()).candidate_of
                      ? followers.back().task().text
                      : "--all"));
  const FileWatch watch;
  watch.watch_release(site.ledger.writers_lock());
  Deadline next_poll;
  for (Deadline next_sweep{1s};; watch.wait(sooner(next_sweep, std::exchange(next_poll, {})))) {
    if (next_sweep.passed()) {
      advance_all(site, Busy::skip);
      next_sweep = Deadline{1s};
    }
    bool all_at_rest = true;
    for (Follower& follower : followers) {
      if (!enough) next_poll = sooner(next_poll, keep_forge_in_step(site, follower.task()));
      all_at_rest = is_at_rest(site.ledger, follower.task()) && all_at_rest;
      if (const auto directory = follower.catch_up(site.ledger)) {
        watch.watch_writes(*directory);
        follower.catch_up(site.ledger);
      }
    }
    if (all_at_rest || (enough && enough())) return;
  }
}

}  // namespace drudge
