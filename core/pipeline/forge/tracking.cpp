#include "pipeline/forge/tracking.hpp"

#include <algorithm>

#include "forge/remote.hpp"
#include "ledger/changes.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/tasks.hpp"
#include "model/forge_text.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/record.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

std::pair<Connection&, int> find_pull(Connections& forges, const Project& project, const std::string& name) {
  if (const auto number = Pattern{R"(^[#!]?(\d{1,9})$)"}.search(name))
    return {forges.to(project.settings.repositories.front().path), std::stoi((*number)[1])};
  const auto parts =
      Pattern{R"(^(https?://.+?)(?:/-)?/(?:pulls?|merge_requests)/(\d{1,9})(?:[/?#].*)?$)"}.search(name);
  if (!parts)
    throw Invalid{fmt::format("{} is not a pull request", clip(name, 200)),
                  Hint{"give its address or its number"}};
  for (const RepositorySettings& repository : project.settings.repositories) {
    Connection& forge = forges.to(repository.path);
    if (lower((*parts)[1]) == lower(forge.url() + "/" + forge.api().address().repository))
      return {forge, std::stoi((*parts)[2])};
  }
  throw Invalid{fmt::format("{} is in no repository of the project {}", clip(name, 200), project.name),
                Hint{"run this in that repository's project"}};
}

}  // namespace

TaskId track_pull(Site& site, const Project& project, const std::string& name, bool auto_merge) {
  Connections forges{site, project};
  const auto [forge, number] = find_pull(forges, project, name);
  const std::vector<forge::Pull> found = forge.api().pulls({number}, true);
  if (found.empty())
    throw NotFound{fmt::format("{} has no pull request {}", forge.api().address().repository, number)};
  const forge::Pull& pull = found.front();
  if (pull.state != forge::State::open)
    throw Conflict{fmt::format("cannot track {}: it is {}", pull.url, name_of(pull.state))};
  if (auto_merge && pull.from_fork)
    throw Invalid{fmt::format("{} comes from a fork, so a person must decide on it", pull.url),
                  Hint{"leave out --auto-merge"}};
  const auto known = [&] {
    const auto id = task_at_url(site.ledger, pull.url);
    return id && get_task(site.ledger, *id).is_open() ? id : std::nullopt;
  };
  if (const auto id = known()) return *id;

  const Commit base = fetch_base(forge, pull.base);
  const Commit head =
      fetch_for(forge, fill_template(forge.traits().pull_ref, {{"number", std::to_string(number)}}),
                {fmt::format("pull-{}", number)});
  Task task;
  task.title = clip(first_line(visible_text(pull.title)), longest_title / 2);
  task.description = clip(visible_text(pull.body), longest_description / 2);
  task.ticket = pull.url;
  task.project_id = project.id;
  task.repos = {forge.path()};
  task.base = pull.base;
  task.seed_key = fmt::format("forge:{}:{}", project.id, pull.url);
  tidy_ticket(task);
  const Commit shared{forge.git().run({"merge-base", base.text, head.text})};

  Transaction transaction{site.ledger};
  if (const auto id = known()) return *id;
  while (find_seeded_task(site.ledger, task.seed_key)) task.seed_key += "+";
  task.move_to(Phase::ci_running, "it is tracked");
  task.holds_scope = true;
  add_task(transaction, task);
  // The pull request's own branch may be the user's, and checked out. This one is made when an agent needs
  // it.
  Change change{task.id,   forge.path(), fmt::format("drudge/{}-pull-{}", task.id, number),
                pull.base, shared,       head};
  change.polished = true;
  change.remote = forge.remote();
  change.pushed = head;
  save_changes(transaction, task.id, {change});
  PullLink link{task.id,       forge.path(),       pull.branch, number,         pull.url,
                Care::watched, forge::State::open, true,        pull.from_fork, auto_merge};
  link.start_over(transaction.time());
  save_pull(transaction, link);
  transaction.commit();
  return task.id;
}

void retry_publishing(Site& site, const TaskId& id) {
  const TaskLock lock{site.ledger, id};
  Task task = settle(site, lock, id);
  const Changes changes = changes_of(site.ledger, id);
  if (task.status == Status::accepted || task.status == Status::done || task.phase == Phase::ci_running ||
      task.phase == Phase::ci_failed)
    return;
  const bool has_failed = task.status == Status::blocked && !task.order;
  if ((!has_failed && task.phase != Phase::awaiting_decision) ||
      std::ranges::none_of(changes, &Change::has_work))
    refuse_in_state("open a pull request for", task);
  if (!has_failed && !pulls_of(site.ledger, id).empty()) return;
  // Work that has passed verify goes straight through.
  task.move_to(Phase::verifying);
  record(site.ledger, task, changes, "task.updated");
  advance(site, lock, id);
}

}  // namespace drudge
