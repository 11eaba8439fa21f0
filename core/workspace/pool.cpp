#include "workspace/pool.hpp"

#include <algorithm>

namespace drudge {
namespace {

// Of one project, or of all.
Strings occupants(const std::vector<Drudger>& all, std::optional<ProjectId> project) {
  Strings tasks;
  for (const Drudger& drudger : all) {
    if (drudger.session_id && project.value_or(drudger.project_id) == drudger.project_id) {
      tasks.push_back(drudger.last_task_id.value_or(TaskId{}).text);
    }
  }
  return tasks;
}

bool reached(const Strings& tasks, int limit) { return limit != 0 && std::ssize(tasks) >= limit; }

int free_port(const std::vector<Drudger>& all, int port) {
  const auto clashes = [&](const Drudger& drudger) {
    return std::abs(drudger.port - port) < ports_per_drudger;
  };
  while (std::ranges::any_of(all, clashes)) port += ports_per_drudger;
  return port;
}

}  // namespace

std::optional<Drudger> choose_drudger(const std::vector<Drudger>& all, ProjectId project,
                                      const Settings& settings, std::optional<int> preferred) {
  const int cap = settings.limits.drudgers;
  if (reached(occupants(all, {}), settings.ceilings.drudgers) || reached(occupants(all, project), cap))
    return std::nullopt;
  const auto if_free = [&](int slot) -> std::optional<Drudger> {
    const auto found = std::ranges::find_if(
        all, [&](const Drudger& drudger) { return drudger.project_id == project && drudger.slot == slot; });
    if (found == all.end())
      return Drudger{.project_id = project, .slot = slot, .port = free_port(all, settings.first_port)};
    return found->session_id ? std::nullopt : std::optional{*found};
  };
  std::optional<Drudger> chosen =
      preferred && (cap == 0 || *preferred <= cap) ? if_free(*preferred) : std::nullopt;
  for (int slot = 1; !chosen; ++slot) chosen = if_free(slot);
  return chosen;
}

Conflict pool_is_full(const std::vector<Drudger>& all, ProjectId project, const Settings& settings,
                      const TaskId& task) {
  const bool own_cap = reached(occupants(all, project), settings.limits.drudgers);
  const std::string_view key = own_cap ? "limits.drudgers" : "ceilings.drudgers";
  return Conflict{fmt::format("cannot run {}: every Drudger is busy ({} is {}), with {}", task, key,
                              own_cap ? settings.limits.drudgers : settings.ceilings.drudgers,
                              list_some(occupants(all, own_cap ? std::optional{project} : std::nullopt))),
                  Hint{fmt::format("wait for one, stop one with drudge stop ID, or raise {}", key)}};
}

}  // namespace drudge
