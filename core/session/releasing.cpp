#include "session/releasing.hpp"

#include "ledger/shipping.hpp"
#include "model/version.hpp"
#include "session/layout.hpp"
#include "session/liveness.hpp"
#include "session/templates.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_playbook = 12 * KiB;

// An agent may dress it as a heading, or as code.
std::string tag_in(const std::string& report) {
  const std::string line = replace_all(first_line(report), "`", "");
  return std::string{trim(line.substr(std::min(line.find_first_not_of("# "), line.size())))};
}

}  // namespace

void fit_to_release(const Site& site, const Project& project, Draft& draft) {
  const TaskId& id = draft.task.id;
  if (!release_run_of(site.ledger, id)) return;
  if (draft.starter != Starter::person || variable(session_variable)) {
    const std::string problem = draft.task.order.value_or(Order{}).problem;
    throw Conflict{fmt::format("{}{}only a person starts an agent on a release", problem,
                               problem.empty() ? "" : ", and "),
                   Hint{fmt::format("run: drudge task resume {}", id)}};
  }
  // A repair of its commits publishes nothing, and gets no credentials.
  if (draft.session.kind != SessionKind::implement) return;
  const Settings& settings = project.settings;
  draft.session.kind = draft.plan.kind = SessionKind::release;
  draft.prompt = find_template(site.ledger, project, "release");
  draft.session.prompt_version = draft.prompt.version;
  AgentPlan& agent = *draft.plan.agent;
  if (settings.agent.permissions == Permissions::auto_) agent.permissions = Access::full;
  std::erase_if(agent.variables,
                [&](const std::string& name) { return contains(settings.withheld_env, name); });
  for (const std::string& name : settings.release.env) {
    if (!variable(name)) {
      settings.refuse("release.env", fmt::format("release.env names {}, which is not set", name),
                      Hint{"export it, put it in env_file, or remove it from release.env"});
    }
    agent.variables.push_back(name);
  }
  Strings& hosts = draft.plan.agent_passage.hosts;
  hosts.insert(hosts.end(), settings.release.allow_hosts.begin(), settings.release.allow_hosts.end());
  hosts = allowed_hosts(hosts, settings);
}

void conclude_release(Transaction& transaction, Session& session, Task& task, const Changes& changes,
                      const Handback& handback) {
  ReleaseRun run = release_run_of(transaction.ledger(), task.id).value();
  run.tag.clear();
  if (task.phase == Phase::verifying && is_tag_name(tag_in(handback.release))) {
    run.tag = tag_in(handback.release);
    run.notes = trim(std::string_view{handback.release}.substr(first_line(handback.release).size()));
    run.playbook = clip(handback.playbook, longest_playbook);
    run.base = changes.front().base;
  } else if (task.phase == Phase::verifying) {
    session.outcome = Outcome::failed;
    session.error = "the agent's .drudge/RELEASE.md is missing, or its first line is not a tag";
    task.order = Order{.problem = "you stopped without a tag on the first line of .drudge/RELEASE.md"};
    task.move_to(Phase::failed, session.error);
  } else if (task.status == Status::ready || task.is_under_way()) {
    task.move_to(Phase::failed,
                 task.reason + "; part of the release may be out, so it is not tried again by itself");
  }
  // Whatever has stopped it, the next agent still has the release to make.
  if (task.order) task.order->kind = SessionKind::implement;
  save_release_run(transaction, run);
}

}  // namespace drudge
