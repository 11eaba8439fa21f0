#include "pipeline/ship/due_releases.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/events.hpp"
#include "ledger/notifications.hpp"
#include "ledger/shipping.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/record.hpp"
#include "pipeline/ship/releases.hpp"
#include "util/log.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

// So that turning release.auto on does not act on a merge of long ago.
constexpr Duration oldest_merge = 24h;

std::vector<Landing> landings_to_release(const Ledger& ledger, const Project& project) {
  if (!project.settings.release.auto_) return {};
  std::vector<Landing> landings = landings_in(ledger, project.id);
  std::erase_if(landings, [&](const Landing& landing) {
    return !landing.release_at || landing.created < now() - oldest_merge ||
           open_release_run(ledger, project.id, landing.repository);
  });
  return landings;
}

void release_after(Site& site, const Project& project, const Landing& landing) {
  const ReleasePlace place{site, project, landing.repository};
  if (place.base_branch() != landing.branch) return;
  for (bool again = true; again;) {
    const ReleasePlan plan = plan_release(site.ledger, project, place, {});
    if (!plan.begun && !plan.bump) return;
    // A release run may have given the commit a tag of another form, such as a release candidate's.
    for (const Release& known : releases_in(site.ledger, project.id)) {
      if (!plan.begun && known.published_at && known.commit == plan.commit) return;
    }
    Release release = release_of(site.ledger, project, plan, "release.auto");
    complete_release(site.ledger, project, place, release);
    again = plan.begun;
  }
}

// Returns when to try again. Nobody is watching, so a failure that needs a person is sent to one.
std::optional<Instant> unattended(Ledger& ledger, const Project& project, const Commit& commit, Instant began,
                                  const std::function<void()>& work) try {
  work();
  return std::nullopt;
} catch (const Error& error) {
  log(LogLevel::warn, mask_secrets(fmt::format("cannot release {}: {}", project.name, error.full_text())));
  if (const auto later = next_try(error, began)) return later;
  Transaction transaction{ledger};
  raise(transaction, {Occasion::needs_human, fmt::format("needs_human:release:{}:{}", project.id, commit),
                      fmt::format("{} could not be released.\n{}\nNext: drudge release publish", project.name,
                                  error.full_text())});
  transaction.commit();
  return std::nullopt;
}

// Returns the Tasks whose releases it has finished.
std::vector<TaskId> publish_what_is_due(Site& site, const Project& project) {
  Ledger& ledger = site.ledger;
  const FileLock turn = lock_releases(ledger, project.id);
  if (current_hold(ledger) == Hold::pause) return {};
  std::vector<TaskId> finished;
  for (Release& release : unfinished_releases(ledger, project.id)) {
    if (release.retry_at > now()) continue;
    const bool is_wanted =
        !release.task_id || open_release_run(ledger, project.id, release.repository) == release.task_id;
    release.retry_at =
        !is_wanted ? std::nullopt : unattended(ledger, project, release.commit, release.created, [&] {
          complete_release(ledger, project, ReleasePlace{site, project, release.repository}, release);
        });
    if (release.published_at && release.task_id) finished.push_back(*release.task_id);
    if (release.published_at) continue;
    Transaction transaction{ledger};
    save_release(transaction, release);
    transaction.commit();
  }
  for (const Landing& landing : landings_to_release(ledger, project)) {
    if (landing.release_at > now()) continue;
    const auto later = unattended(ledger, project, landing.commit, landing.created,
                                  [&] { release_after(site, project, landing); });
    Transaction transaction{ledger};
    set_release_time(transaction, landing, later);
    transaction.commit();
  }
  return finished;
}

}  // namespace

std::optional<Instant> releases_due_at(const Ledger& ledger, const Project& project) {
  std::optional<Instant> due;
  const auto note = [&](Instant time) { due = std::min(time, due.value_or(time)); };
  for (const Release& release : unfinished_releases(ledger, project.id)) note(*release.retry_at);
  for (const Landing& landing : landings_to_release(ledger, project)) note(*landing.release_at);
  return due && current_hold(ledger) != Hold::pause ? due : std::nullopt;
}

void release_what_is_due(Site& site, const Project& project) {
  for (const TaskId& id : publish_what_is_due(site, project)) {
    const TaskLock lock{site.ledger, id};
    auto task = find_task(site.ledger, id);
    if (!task || task->phase != Phase::tool || task->order || !awaits_publishing(site.ledger, id)) continue;
    task->move_to(Phase::verifying);
    record(site.ledger, *task, changes_of(site.ledger, id), "release.due");
    advance(site, lock, id);
  }
}

}  // namespace drudge
