#include "pipeline/ship/troubles.hpp"

#include "ledger/projects.hpp"
#include "ledger/shipping.hpp"
#include "pipeline/ship/fix_task.hpp"

namespace drudge {

Strings shipping_troubles(const Ledger& ledger, std::optional<ProjectId> only, Instant since) {
  Strings troubles;
  for (const ProjectRecord& project : list_projects(ledger)) {
    if (only.value_or(project.id) != project.id) continue;
    for (const Deployment& newest : deployments_in(ledger, project.id, 1)) {
      if (newest.merged_at > since && newest.state == DeploymentState::unknown)
        troubles.push_back(
            fmt::format("cannot tell how {} went: {}", in_words(newest), first_line(newest.reason)));
    }
    for (const Release& newest : releases_in(ledger, project.id, 1)) {
      if (newest.created > since && !newest.error.empty() && !newest.task_id)
        troubles.push_back(
            fmt::format("{} {} is not released: {}", project.name, newest.tag, first_line(newest.error)));
    }
  }
  return troubles;
}

}  // namespace drudge
