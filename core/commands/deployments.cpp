// deployment list and sync
#include "pipeline/ship/deployments.hpp"

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "ledger/shipping.hpp"

namespace drudge {
namespace {

struct DeploymentList : Paged {
  std::vector<Deployment> deployments;
};
BOOST_DESCRIBE_STRUCT(DeploymentList, (Paged), (deployments))

DeploymentList list(Context& context, const Paging& given) {
  DeploymentList result{{}, deployments_in(context.ledger(), context.project().id)};
  page_in_memory(result.deployments, given, result, [](const Deployment& each) {
    return fmt::format("{}:{}", each.name, abbreviated(each.commit));
  });
  return result;
}

DeploymentList sync(Context& context, const Paging& given) {
  const Project& project = context.project();
  if (project.settings.deployments.empty()) {
    throw Invalid{fmt::format("the project {} follows no deployments", project.name),
                  Hint{"add a [[deployments]] table to drudge.toml"}};
  }
  follow_deployments(context.current_site(), project, Look::all);
  return list(context, given);
}

Tone tone_of(DeploymentState state) {
  switch (state) {
    case DeploymentState::live: return Tone::good;
    case DeploymentState::failed: return Tone::bad;
    case DeploymentState::unknown: return Tone::attention;
    case DeploymentState::skipped: return Tone::faint;
    default: return Tone::active;
  }
}

void render(Page& page, const DeploymentList& result) {
  if (result.deployments.empty())
    return page.line(
        "No deployment has been followed. With [[deployments]] in drudge.toml, each merge's is.");
  std::vector<Row> rows;
  rows.reserve(result.deployments.size());
  for (const Deployment& each : result.deployments) {
    rows.push_back({{each.task_id.text, Tone::strong},
                    abbreviated(each.commit),
                    each.name,
                    {name_of(each.state), tone_of(each.state)},
                    each.reason.empty() ? each.url : first_line(each.reason)});
  }
  page.table({"TASK", "COMMIT", "WHERE", "STATE", "DETAIL"}, rows);
  result.render_footer(page);
}

}  // namespace

void add_deployments(Commands& commands) {
  commands.push_back(
      define({"deployment list", "List the deployments of merged work; it does not ask the platform",
              Effects::reads, with_paging({})},
             list, render));
  commands.push_back(
      define({"deployment sync", "Ask the platforms about deployments now, as the scheduler does",
              Effects::writes, with_paging({})},
             sync, render));
}

}  // namespace drudge
