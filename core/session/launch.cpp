#include "session/launch.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/passes.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "ledger/spending.hpp"
#include "ledger/tasks.hpp"
#include "plugin/harness_calls.hpp"
#include "session/agent_run.hpp"
#include "session/enclosure.hpp"
#include "session/gates.hpp"
#include "session/supervisor.hpp"
#include "session/variables.hpp"
#include "workspace/pool.hpp"

namespace drudge {
namespace {

std::optional<Drudger> free_drudger(const Site& site, const Project& project, const Draft& draft) {
  std::vector<Drudger> all = list_drudgers(site.ledger);
  for (Drudger& drudger : all) {
    if (!drudger.session_id &&
        FileLock::is_held(drudger_lock(site.ledger, drudger.project_id, drudger.slot))) {
      drudger.session_id.emplace();
    }
  }
  std::optional<int> preferred;
  if (draft.resume == ResumeAbility::same_directory && draft.task.conversation) {
    for (const Drudger& drudger : all) {
      if (project.paths().workspace(drudger.slot) == draft.task.conversation->directory)
        preferred = drudger.slot;
    }
  }
  return choose_drudger(all, project.id, project.settings, preferred);
}

// A directory that another ledger or a crashed launch made is never written over.
RunDirectory new_run_directory(const Project& project, const Session& session) {
  make_ignored_directory(project.paths().state());
  for (int number = session.number;; ++number) {
    if (const fs::path path = project.paths().runs(session.task_id) / std::to_string(number);
        !fs::exists(path)) {
      return RunDirectory{path};
    }
  }
}

// Workspaces are the project's, and Drudgers a ledger's. The file names the ledger that used them last, and
// is held until the launch is on record.
FileLock claim_workspaces(const Site& site, const Project& project) {
  make_ignored_directory(project.paths().state());
  const fs::path file = project.paths().state() / "ledger";
  FileLock lock = FileLock::acquire(file);
  const fs::path last = read_file(file);
  if (last == site.ledger.file()) return lock;
  if (!last.empty() && fs::exists(last) && !fs::equivalent(last, site.ledger.file())) {
    const Ledger other{last};
    const auto record = project_at(other, project.root);
    for (const Drudger& drudger : list_drudgers(other)) {
      if (!record || drudger.project_id != record->id || !drudger.session_id) continue;
      throw Conflict{
          fmt::format("the workspaces of {} are in use by another ledger, {}", project.name, last.string()),
          Hint{fmt::format("wait for its {}, or run: {}", *drudger.last_task_id,
                           shell_words({"drudge", "--db", last, "stop", "--all"}))}};
    }
  }
  write_file(file, site.ledger.file().native());
  return lock;
}

}  // namespace

std::optional<Session> try_launch(Site& site, const Project& project, Draft draft,
                                  const Alongside& alongside) {
  Transaction transaction{site.ledger};
  auto drudger = free_drudger(site, project, draft);
  if (!drudger) return std::nullopt;
  // Another Task may have taken the scope or the money since the draft was made.
  if (draft.pass)
    check_pass_gates(site.ledger, draft.task, project.settings, draft.starter, draft.session.harness);
  if (draft.session.writes() ||
      (draft.pass && draft.task.status != get_task(site.ledger, draft.task.id).status))
    check_gates(site.ledger, draft.task, project.settings, draft.starter);
  if (!draft.session.ceilings.empty()) {
    renew_allowance(transaction, draft.session, project.id);
    draft.plan.agent->allowance = draft.session.allowance;
  }
  const FileLock workspaces = claim_workspaces(site, project);
  if (alongside) alongside(transaction);
  const std::string prompt = place_on(draft, project, *drudger);

  Session& session = draft.session;
  session.number = static_cast<int>(sessions_of(site.ledger, session.task_id).size()) + 1;
  session.started_at = transaction.time();
  const RunDirectory directory = new_run_directory(project, session);
  session.run_dir = directory.path();
  directory.create(draft.plan, prompt);
  const Lifelines lifelines{site.ledger, session.id};
  const WaitingSupervisor supervisor{site, directory, lifelines};
  session.supervisor_pid = supervisor.pid();

  save_session(transaction, session);
  if (draft.pass) save_pass(transaction, *draft.pass);
  save_drudger(transaction, *drudger);
  save_changes(transaction, session.task_id, draft.changes);
  save_task(transaction, draft.task, "session.started",
            {{"session_id", session.id.text},
             {"kind", name_of(session.kind)},
             {"harness", session.harness},
             {"slot", drudger->slot},
             {"session", logged_fields(session)}});
  transaction.commit();
  supervisor.release();
  return session;
}

Session launch(Site& site, const Project& project, Draft draft, const Alongside& alongside) {
  const TaskId task = draft.task.id;
  if (auto session = try_launch(site, project, std::move(draft), alongside)) return *session;
  throw pool_is_full(list_drudgers(site.ledger), project.id, project.settings, task);
}

Rehearsal rehearse(const Site& site, const Project& project, Draft draft) {
  auto drudger = free_drudger(site, project, draft);
  if (!drudger) throw pool_is_full(list_drudgers(site.ledger), project.id, project.settings, draft.task.id);
  Rehearsal rehearsal{.prompt = place_on(draft, project, *drudger)};
  const Plan& plan = draft.plan;
  rehearsal.slot = plan.slot;
  rehearsal.workspace = plan.sandbox.workspace;
  rehearsal.branch = draft.changes.front().branch;
  rehearsal.harness = plan.agent->harness.name;
  for (const RepositoryPlan& repository : plan.repositories) {
    if (!repository.listed) continue;
    std::ranges::copy(repository.setup, std::back_inserter(rehearsal.setup));
    std::ranges::copy(repository.verify, std::back_inserter(rehearsal.verify));
  }
  const Harness harness{plan.agent->harness};
  const HarnessCalls run{
      harness, agent_request(plan, rehearsal.prompt, agent_environment(plan, command_environment(plan)))};
  Passage passage = plan.agent_passage;
  passage.dry_run = true;
  rehearsal.argv = enter({site.plugins, plan.sandbox}, run.program(), passage).argv;
  if (plan.earlier_session) {
    for (const pid_t pid : processes_with_variable(session_variable, plan.earlier_session->text)) {
      rehearsal.warnings.push_back(
          fmt::format("the process {} of an earlier session is still running, and would be ended", pid));
    }
  }
  return rehearsal;
}

}  // namespace drudge
