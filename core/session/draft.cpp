#include "session/draft.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/contests.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "session/briefing.hpp"
#include "session/casting.hpp"
#include "session/choices.hpp"
#include "session/layout.hpp"
#include "session/pass_draft.hpp"
#include "session/prompt.hpp"
#include "session/recap.hpp"
#include "session/releasing.hpp"
#include "session/variables.hpp"
#include "util/crypto.hpp"
#include "util/json_codec.hpp"
#include "workspace/candidate.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

// By repository.
using Survey = std::map<std::string, Branches>;

Survey survey(const Project& project) {
  Survey branches;
  for (const RepositorySettings& repository : project.settings.repositories) {
    branches.emplace(repository.path,
                     Branches{below(project.root, repository.path), repository.remote,
                              project.settings.forge.is_local() ? Bases::local : Bases::remote});
  }
  return branches;
}

const RepositorySettings& listed_repository(const Project& project, const Task& task,
                                            const std::string& path) {
  if (const RepositorySettings* repository = project.settings.repository(path)) return *repository;
  throw Invalid{
      fmt::format("{} works in {}, which is not a repository of the project {}", task.id, path, project.name),
      Hint{"list it under [[repositories]], or change the task's --repos and rerun it"}};
}

Changes cut_changes(const Site& site, const Project& project, const Task& task, const Survey& branches) {
  const auto is_free = [&](const std::string& name) {
    return !is_branch_claimed(site.ledger, project.id, name) &&
           std::ranges::all_of(branches, [&](const auto& entry) { return entry.second.is_free(name); });
  };
  const std::string stem = branch_name(project.settings.project.branch, task);
  std::string branch = stem;
  for (int number = 2; !is_free(branch); ++number) branch = fmt::format("{}-{}", stem, number);

  for (const std::string& path : task.repos) listed_repository(project, task, path);
  Changes changes;
  for (const RepositorySettings& repository : project.settings.repositories) {
    if (!task.repos.empty() && !contains(task.repos, repository.path)) continue;
    const Branches& known = branches.at(repository.path);
    const std::string base = known.base(task.base.empty() ? repository.base : task.base);
    changes.push_back({task.id, repository.path, branch, base, known.base_tip(base), known.base_tip(base)});
    if (!project.settings.forge.is_local()) changes.back().remote = repository.remote;
  }
  const auto blocker = blocker_to_stack_on(site.ledger, task, project.settings);
  for (const Change& below_it : blocker ? changes_of(site.ledger, *blocker) : Changes{}) {
    const auto change = std::ranges::find(changes, below_it.repository, &Change::repository);
    if (change == changes.end() || change->base_branch != below_it.base_branch || !below_it.merged.empty())
      continue;
    change->base = change->head = change->stacked_on = below_it.head;
  }
  return changes;
}

// Every repository at its base, with none listed yet.
Draft begin_draft(const Site& site, const Project& project, Task task, Changes changes,
                  const Survey& branches, SessionKind kind) {
  const Settings& settings = project.settings;
  require_variables(settings);
  Draft draft{.task = std::move(task), .changes = std::move(changes)};
  for (Change& change : draft.changes) {
    const std::string& remote = listed_repository(project, draft.task, change.repository).remote;
    change.remote = settings.forge.is_local() ? "" : remote;
  }
  draft.session = {.id = {random_hex(32)},
                   .task_id = draft.task.id,
                   .kind = kind,
                   .phase_before = draft.task.phase,
                   .attempt_limit = settings.limits.attempts};
  draft.session.dispatched = was_dispatched(site.ledger, draft.task);
  draft.plan = {.task = draft.task.id,
                .session = draft.session.id,
                .kind = kind,
                .root = project.root,
                .variables = settings.agent.env,
                .withheld_variables = settings.withheld_env,
                .limits = settings.limits};
  std::ranges::copy(settings.release.env, std::back_inserter(draft.plan.withheld_variables));
  for (const RepositorySettings& repository : settings.repositories) {
    require_tools(project.git(repository.path));
    const auto change = std::ranges::find(draft.changes, repository.path, &Change::repository);
    RepositoryPlan& planned = draft.plan.repositories.emplace_back(RepositoryPlan{repository});
    planned.base = branches.at(repository.path)
                       .base(change == draft.changes.end() ? repository.base : change->base_branch);
    planned.commit = planned.base_commit = branches.at(repository.path).base_tip(planned.base);
  }
  lay_out(draft.plan, site, project);
  return draft;
}

RepositoryPlan& plan_for(Draft& draft, const Change& change) {
  return *std::ranges::find(draft.plan.repositories, change.repository, &RepositoryPlan::path);
}

void plan_branch(const Git& git, RepositoryPlan& planned, Change& change, const Commit& tip,
                 const Order& order) {
  const Commit base = planned.commit;
  if (!tip.empty()) change.head = tip;
  if (tip.empty() && !change.has_work() && change.parked.empty() && !change.is_stacked())
    change.base = change.head = base;
  change.drop_candidate();
  planned.listed = true;
  planned.commit = change.head;
  planned.branch = change.branch;
  planned.branch_exists = !tip.empty();
  planned.parked = change.parked;
  if (order.merge_base && base != change.base) planned.merge = base_to_merge(git, change, base);
}

// The harness's own option says what the Task's choice, the ladder or the settings made of the model.
std::string model_of(const Harness& harness) {
  const auto option = harness.choice().options.find("model");
  const json::Value model =
      option == harness.choice().options.end() ? json::Value{} : json::from(option->second);
  return model.is_string() ? std::string{model.get_string()} : "";
}

AgentPlan plan_agent(const Site& site, const Project& project, Draft& draft, const Harness& harness,
                     const HarnessTraits& traits, const Charge& spent) {
  const Settings& settings = project.settings;
  const Task& task = draft.task;
  const bool full = settings.agent.permissions == Permissions::full ||
                    (settings.agent.permissions == Permissions::auto_ && draft.plan.sandbox.traits.isolated);
  AgentPlan agent{
      .harness = harness.choice(),
      .program = lodge(draft.plan, site, project, harness, traits),
      .variables = traits.variables,
      .permissions = full ? Access::full : Access::edit,
      .allowed_commands = settings.agent.allow_commands,
      .prices = settings.prices,
      .leftovers_message = fmt::format("{}: {}", task.kind == TaskKind::fix ? "fix" : "chore", task.title)};
  if (draft.plan.sandbox.traits.isolated)
    std::erase_if(agent.variables, [&](const std::string& name) { return contains(traits.locations, name); });
  agent.prices.insert(traits.prices.begin(), traits.prices.end());
  for (const RepositoryPlan& repository : draft.plan.repositories) {
    if (repository.listed) std::ranges::copy(repository.verify, std::back_inserter(agent.allowed_commands));
  }
  if (const Money limit = settings.task_cost_limit(); limit != Money{})
    agent.money_left = Money{(limit - spent.cost_usd).count / spent.shares};
  agent.needs_prices = !traits.reports_cost && (agent.money_left || !settings.cost_ceilings().empty());
  if (const std::string model = model_of(harness);
      agent.needs_prices && !model.empty() && !estimate_cost({}, model, agent.prices)) {
    throw BudgetExceeded{fmt::format("cannot start {}: {}", task.id, missing_price(model))};
  }
  if (task.token_budget) agent.tokens_left = (*task.token_budget - spent.tokens) / spent.shares;
  return agent;
}

}  // namespace

Changes new_changes(const Site& site, const Project& project, const Task& task) {
  return cut_changes(site, project, task, survey(project));
}

HarnessTraits give_agent(Draft& draft, const Site& site, const Project& project, const Casting& casting) {
  const Harness harness = choose_harness(site.plugins, project.settings, casting.harness, casting.model);
  HarnessTraits traits = harness.describe({project.root, current_environment()});
  draft.plan.agent = plan_agent(site, project, draft, harness, traits, charge_of(site.ledger, draft.task));
  draft.session.harness = harness.choice().name;
  draft.session.model = model_of(harness);
  draft.session.ceilings = project.settings.cost_ceilings();
  return traits;
}

Draft draft_agent_session(const Site& site, const Project& project, Task task, Changes changes,
                          Starter starter) {
  const Settings& settings = project.settings;
  const Sessions earlier = sessions_of(site.ledger, task.id);
  check_gates(site.ledger, task, settings, starter);
  const Survey branches = survey(project);
  const bool is_fresh = changes.empty();
  if (is_fresh) changes = cut_changes(site, project, task, branches);
  const Order order = task.order.value_or(Order{});

  Draft draft = begin_draft(site, project, std::move(task), std::move(changes), branches, order.kind);
  for (Change& change : draft.changes) {
    if (!change.merged.empty()) continue;
    plan_branch(project.git(change.repository), plan_for(draft, change), change,
                branches.at(change.repository).tip(change.branch), order);
    if (change.is_begun()) draft.plan.setup_must_pass = false;
  }
  if (!is_fresh) draft.earlier = earlier;
  draft.starter = starter;
  if (starter != Starter::pipeline) draft.session.dispatched = starter == Starter::scheduler;
  draft.briefing = brief_agent(site.ledger, draft.task, settings.limits);
  const Casting casting =
      cast(site.ledger, settings, draft.task,
           starter == Starter::person ? std::vector<Latch>{} : closed_latches(site.ledger, now()));
  const HarnessTraits traits = give_agent(draft, site, project, casting);
  if (order.kind == SessionKind::implement) draft.pass_text = notes_from_passes(site.ledger, draft.task);
  draft.prompt = find_template(site.ledger, project, writing_template);
  draft.session.prompt_version = draft.prompt.version;
  if (!find_drudger(site.ledger, project.id, 1)) {
    for (const Change& change : draft.changes) require_identity(project.git(change.repository));
  }
  draft.resume = traits.resume;
  if (settings.agent.strip_attribution) draft.session.attribution = traits.attribution;
  fit_to_release(site, project, draft);
  ++draft.task.attempts;
  draft.task.move_to(order.kind == SessionKind::implement ? Phase::working : Phase::retrying,
                     order.kind == SessionKind::implement ? "" : order.problem);
  return draft;
}

Draft draft_check(const Site& site, const Project& project, Task task, Changes changes, Subject subject) {
  Draft draft =
      begin_draft(site, project, std::move(task), std::move(changes), survey(project), SessionKind::check);
  draft.session.subject = subject;
  for (const Change& change : draft.changes) {
    RepositoryPlan& planned = plan_for(draft, change);
    if (!change.merged.empty()) continue;
    planned.listed = true;
    if (subject == Subject::head) planned.commit = change.head;
    if (subject == Subject::base && change.stands_on_blocker()) planned.commit = change.base;
    if (subject == Subject::candidate && !change.candidate.empty()) planned.commit = change.candidate;
    draft.session.checked[change.repository] = planned.commit;
  }
  return draft;
}

std::string place_on(Draft& draft, const Project& project, Drudger& drudger) {
  Plan& plan = draft.plan;
  plan.slot = drudger.slot;
  plan.port = drudger.port;
  plan.earlier_session = drudger.last_session_id;
  plan.earlier_task = drudger.last_task_id;
  plan.earlier_repositories = std::exchange(drudger.repositories, {});
  const auto earlier = drudger.sandbox.text.empty()
                           ? std::nullopt
                           : std::optional{json::decode<SandboxSpec>(drudger.sandbox.text)};
  place_sandbox(plan, earlier);

  const RawJson sandbox{json::encode(plan.sandbox)};
  const bool new_harness = plan.agent && drudger.harness != plan.agent->harness.name;
  if (new_harness || drudger.sandbox != sandbox) plan.stale_sandbox = earlier;
  if (new_harness) drudger.agent_health = AgentHealth::unchecked;
  if (new_harness) drudger.harness = plan.agent->harness.name;
  drudger.sandbox = sandbox;
  drudger.session_id = drudger.last_session_id = plan.session;
  drudger.last_task_id = plan.task;
  for (const RepositoryPlan& repository : plan.repositories) drudger.repositories.push_back(repository.path);
  draft.session.slot = drudger.slot;
  if (!plan.agent) return {};
  if (draft.pass) return draft.pass_text;

  auto& conversation = draft.task.conversation;
  // A conversation on another machine stays there, and the next Session may be placed elsewhere.
  const bool resumes =
      conversation && conversation->harness == plan.agent->harness.name && !plan.sandbox.traits.remote &&
      (draft.resume == ResumeAbility::anywhere || (draft.resume == ResumeAbility::same_directory &&
                                                   conversation->directory == agent_directory(plan.sandbox)));
  if (resumes) plan.agent->resume = Resume{conversation->id, conversation->state};
  return build_prompt({draft.prompt.text, draft.task, project.settings, draft.changes, draft.briefing,
                       resumes ? "" : recap(draft.earlier)}) +
         draft.pass_text;
}

}  // namespace drudge
