#include "scheduler/agenda.hpp"

#include <algorithm>
#include <climits>
#include <set>

#include "ledger/backups.hpp"
#include "ledger/events.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/listing.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/forge/sync.hpp"
#include "pipeline/hooks.hpp"
#include "pipeline/ship/deployments.hpp"
#include "pipeline/ship/due_releases.hpp"
#include "scheduler/fairness.hpp"
#include "session/liveness.hpp"

namespace drudge {
namespace {

// A supervisor moves its own Task on, a moment after it has let go of its lock.
constexpr Duration time_to_move_on = 150ms;
// An errand whose worker keeps dying is still tried, but no longer waited for.
constexpr int most_failures = 5;

class Planner {
 public:
  Planner(const Situation& situation, Pacer& pacer)
      : situation_{situation}, ledger_{situation.ledger}, pacer_{pacer} {}

  Agenda run() {
    for (const auto& [pid, errand] : situation_.workers.running()) {
      if (errand.role == Role::check) continue;
      agenda_.is_busy = true;
      pacer_.want(errand.key(), mark_of(errand), 0s, situation_.time);
      if (errand.role == Role::start) starting_[errand.project] = {errand.subject};
    }
    for (const auto& [project, task] : starting_) busy_[project].insert(task);
    for (const TaskId& id : tasks_in_pipeline(ledger_)) look_after(get_task(ledger_, id));
    for (const auto& [id, project] : situation_.projects) {
      if (is_ours(id) && !project.settings.forge.is_local()) look_at_forge(project);
      if (is_ours(id) && situation_.may_start) look_at_shipping(project);
    }
    look_at_hooks();
    if (situation_.may_start) {
      look_at_housekeeping();
      look_at_waiting_merges();
      fill_drudgers();
    }
    pacer_.sweep();
    return std::move(agenda_);
  }

 private:
  bool is_ours(std::optional<ProjectId> project) const {
    return project && situation_.only.value_or(*project) == *project;
  }

  // A merge that is retried logs events even when it fails again, so those do not count as progress.
  std::int64_t mark_of(const Errand& errand) const {
    if (errand.role == Role::deployments || errand.role == Role::releases)
      return shipping_due_at(errand).value_or(Instant{}).time_since_epoch().count();
    if (errand.role == Role::housekeeping)
      return housekeeping_due_at(ledger_).value_or(Instant{}).time_since_epoch().count();
    if (errand.role != Role::sync)
      return errand.role == Role::retry ? 0 : last_event_of(ledger_, {errand.subject});
    const Poll poll = poll_of(ledger_, errand.project);
    return poll.next_at.time_since_epoch().count() + poll.seen_event;
  }

  bool is_due(const Errand& errand, Duration first_delay) {
    const Instant due = pacer_.want(errand.key(), mark_of(errand), first_delay, situation_.time);
    if (situation_.workers.is_running(errand)) return false;
    if (due > situation_.time) agenda_.wake_by(due);
    return due <= situation_.time;
  }

  bool is_hopeless(const Errand& errand) const { return pacer_.failures(errand.key()) >= most_failures; }

  // A Task between two Sessions counts as busy, so that no new one takes the Drudger that it needs next.
  void look_after(const Task& task) {
    if (!task.project_id) return;
    const auto drudger = drudger_occupied_by(ledger_, task.id);
    const auto project = situation_.projects.find(*task.project_id);
    bool is_stalled = true;
    bool waits_in_line = false;
    if (drudger) {
      is_stalled = !is_alive(ledger_, *drudger->session_id) || !wants_its_session(ledger_, task);
    } else if (project != situation_.projects.end()) {
      const Facts facts = gather_facts(ledger_, project->second.settings, task);
      is_stalled = next_step(facts, project->second.settings) != Step::wait;
      // One that waits for its forge needs no Drudger, and is that forge's business.
      const Settings& settings = project->second.settings;
      if (!is_stalled && task.phase == Phase::merging && !settings.forge.is_local() &&
          !awaits_check(facts.changes, settings))
        return;
      waits_in_line = !facts.first_in_line;
    }
    if (!waits_in_line) busy_[*task.project_id].insert(task.id);
    // Even a Task that is not ours is moved on, since it may hold the Drudger that ours need.
    const Errand errand{Role::advance, task.id.text, *task.project_id};
    if (is_stalled && !TaskLock::is_held(ledger_, task.id) && is_due(errand, time_to_move_on))
      agenda_.errands.push_back(errand);
    if (is_ours(task.project_id) && !is_hopeless(errand)) agenda_.is_busy = true;
  }

  void look_at_forge(const Project& project) {
    const Errand errand{Role::sync, project.name, project.id};
    const Poll poll = poll_of(ledger_, project.id);
    const Instant due = sync_due_at(ledger_, project.id);
    // What has happened here is still shown while the scheduler drains, but a poll might queue more.
    const bool is_wanted = due <= situation_.time && (situation_.may_start || due == Instant{});
    if (is_wanted && is_due(errand, 0s)) agenda_.errands.push_back(errand);
    if (due > situation_.time && situation_.may_start) agenda_.wake_by(due);
    const Duration patience = project.settings.forge.ci_time == 0s ? 1h : project.settings.forge.ci_time;
    const bool has_work =
        due == Instant{} ||
        (situation_.may_start &&
         (!tasks_on_the_move(ledger_, project.id).empty() ||
          (poll.trouble && !tasks_with_news(ledger_, project.id, poll.seen_event, 1).empty())));
    if (has_work && poll.is_worth_waiting(situation_.time, patience) && !is_hopeless(errand))
      agenda_.is_busy = true;
    if (poll.trouble)
      agenda_.forge_troubles.push_back(fmt::format("{}: {}", project.name, poll.trouble->message));
  }

  std::optional<Instant> shipping_due_at(const Errand& errand) const {
    const auto project = situation_.projects.find(errand.project);
    if (project == situation_.projects.end()) return std::nullopt;
    return errand.role == Role::releases ? releases_due_at(ledger_, project->second)
                                         : deployments_due_at(ledger_, project->second);
  }

  // A deployment is waited for, since its time is bounded. A release that a forge has put off is not.
  void look_at_shipping(const Project& project) {
    for (const Role role : {Role::deployments, Role::releases}) {
      const Errand errand{role, project.name, project.id};
      const auto due = shipping_due_at(errand);
      if (!due) continue;
      const bool is_time = *due <= situation_.time;
      if (!is_time) agenda_.wake_by(due);
      if (is_time && is_due(errand, 0s)) agenda_.errands.push_back(errand);
      if ((is_time || role == Role::deployments) && !is_hopeless(errand)) agenda_.is_busy = true;
    }
  }

  void look_at_hooks() {
    for (const ProjectId id : projects_owing_hooks(ledger_)) {
      const auto project = situation_.projects.find(id);
      if (!is_ours(id) || project == situation_.projects.end()) continue;
      const Errand errand{Role::hooks, project->second.name, id};
      if (!FileLock::is_held(hooks_lock(ledger_, id)) && is_due(errand, time_to_move_on))
        agenda_.errands.push_back(errand);
      if (!is_hopeless(errand)) agenda_.is_busy = true;
    }
  }

  void look_at_housekeeping() {
    const auto due = housekeeping_due_at(ledger_);
    if (!due || *due > situation_.time) return agenda_.wake_by(due);
    if (const Errand errand{Role::housekeeping, "-"}; is_due(errand, 0s)) agenda_.errands.push_back(errand);
  }

  // The user's checkout gives no event when it is cleared, so it is looked at ever less often.
  void look_at_waiting_merges() {
    for (const Phase phase : {Phase::waiting_checkout, Phase::waiting_blocker}) {
      for (const TaskId& id : tasks_in_phase(ledger_, phase)) {
        if (phase == Phase::waiting_blocker && !unmet_dependencies(ledger_, id).empty()) continue;
        const auto project = get_task(ledger_, id).project_id;
        if (!is_ours(project)) continue;
        const Errand errand{Role::retry, id.text, *project};
        if (is_due(errand, 0s)) agenda_.errands.push_back(errand);
      }
    }
  }

  void note(const Obstacle& obstacle) {
    if (!obstacle.ends_at) return;
    agenda_.wake_by(obstacle.ends_at);
    const auto keep_sooner = [&](std::optional<Obstacle>& kept) {
      if (!kept || obstacle.ends_at < kept->ends_at) kept = obstacle;
    };
    keep_sooner(agenda_.next_to_go);
    if (obstacle.worth_waiting) keep_sooner(agenda_.awaited);
  }

  bool can_start(const Project& project, const Task& task) {
    if (!task.owner.empty() || busy_[project.id].contains(task.id)) return false;
    if (const auto obstacle = find_obstacle(ledger_, task, project.settings, Starter::scheduler)) {
      note(*obstacle);
      return false;
    }
    // One whose worker has died waits its time without holding up the rest.
    const Errand errand{Role::start, task.id.text, project.id};
    if (pacer_.failures(errand.key()) == 0 || is_due(errand, 0s)) return true;
    agenda_.is_busy = agenda_.is_busy || !is_hopeless(errand);
    return false;
  }

  std::optional<Lane> lane_of(const Project& project) {
    const int busy = static_cast<int>(busy_[project.id].size());
    const int cap = project.settings.limits.drudgers;
    if (cap != 0 && busy >= cap) return std::nullopt;
    if (const auto obstacle = find_project_obstacle(ledger_, project.id, project.settings)) {
      if (!obstacle->ends_at ||
          !first_in_queue(ledger_, project.id, [](const Task& task) { return task.owner.empty(); }))
        return std::nullopt;
      note(*obstacle);
      agenda_.out_of_money.push_back(project.id);
      return std::nullopt;
    }
    const auto task =
        first_in_queue(ledger_, project.id, [&](const Task& ready) { return can_start(project, ready); });
    if (!task) return std::nullopt;
    agenda_.is_busy = true;
    const auto turn = situation_.turns.find(project.id);
    return Lane{project.id, busy, task->priority, turn == situation_.turns.end() ? 0 : turn->second,
                starting_.contains(project.id) ? TaskId{} : task->id};
  }

  void fill_drudgers() {
    std::vector<Lane> lanes;
    for (const auto& [id, project] : situation_.projects) {
      if (auto lane = is_ours(id) ? lane_of(project) : std::nullopt) lanes.push_back(std::move(*lane));
    }
    int free = situation_.most_drudgers == 0 ? INT_MAX : situation_.most_drudgers;
    for (const auto& entry : busy_) free -= static_cast<int>(entry.second.size());
    for (const Lane& lane : share_out(std::move(lanes), free)) {
      const Errand errand{Role::start, lane.next.text, lane.project};
      if (is_due(errand, 0s)) agenda_.errands.push_back(errand);
    }
  }

  const Situation& situation_;
  const Ledger& ledger_;
  Pacer& pacer_;
  Agenda agenda_;
  std::map<ProjectId, std::set<TaskId>> busy_;
  // One at a time in a project, so that its Tasks start in the order of the queue.
  std::map<ProjectId, TaskId> starting_;
};

}  // namespace

Agenda make_agenda(const Situation& situation, Pacer& pacer) {
  const Snapshot snapshot{situation.ledger};
  return Planner{situation, pacer}.run();
}

}  // namespace drudge
