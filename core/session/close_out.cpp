#include "session/close_out.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/latches.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/conclusion.hpp"
#include "session/agent_files.hpp"
#include "session/collect.hpp"
#include "session/enclosure.hpp"
#include "session/follow_ups.hpp"
#include "session/handback.hpp"
#include "session/layout.hpp"
#include "session/liveness.hpp"
#include "session/outpost.hpp"
#include "session/pass_outcome.hpp"
#include "session/releasing.hpp"
#include "session/untouched.hpp"
#include "util/json_codec.hpp"
#include "util/secrets.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

int interrupted_checks_before(const Sessions& sessions) {
  int count = 0;
  for (const Session& session : sessions) {
    if (session.outcome != Outcome::working)
      count = session.is_check() && session.outcome == Outcome::interrupted ? count + 1 : 0;
  }
  return count;
}

class CloseOut {
 public:
  CloseOut(Site& site, const SessionId& id)
      : site_{site},
        session_{get_session(site.ledger, id)},
        directory_{session_.run_dir},
        drudger_{drudger_occupied_by(site.ledger, session_.task_id).value()},
        paths_{get_project(site.ledger, drudger_.project_id).root},
        changes_{changes_of(site.ledger, session_.task_id)} {}

  void run() {
    if (session_.kind == SessionKind::release) {
      const Plan plan = directory_.read_plan();
      for (const auto& entry : select(current_environment(), plan.withheld_variables))
        add_known_secret(entry.second);
    }
    offset_ = directory_.read_events(0, [&](const AgentEvent& event) { findings_.digest.add(event); });
    findings_.ending = directory_.read_ending();
    findings_.stream_dropped = fs::exists(directory_.dropped());
    findings_.workspace = paths_.workspace(drudger_.slot);
    findings_.interrupted_checks = interrupted_checks_before(sessions_of(site_.ledger, session_.task_id));
    try {
      empty_workspace();
    } catch (const std::exception& error) {
      // Nothing has been reset, and the next Session on this Drudger parks what is there before it starts.
      drudger_.workspace_health = Health::misplaced;
      trouble_ = fmt::format("cannot collect the work in {}: {}", paths_.workspace(drudger_.slot).string(),
                             full_text(error));
    }
    record();
    remove_lifelines(site_.ledger, session_.id);
  }

 private:
  Change* change_in(const Worktree& worktree) {
    const auto found = std::ranges::find(changes_, worktree.repository(), &Change::repository);
    return found == changes_.end() || !found->merged.empty() ? nullptr : &*found;
  }

  void empty_workspace() {
    const Sandbox sandbox{site_.plugins, json::decode<SandboxSpec>(drudger_.sandbox.text)};
    findings_.workspace = agent_directory(sandbox.spec());
    std::vector<Worktree> worktrees;
    for (const std::string& path : drudger_.repositories) {
      Worktree worktree = worktree_in(sandbox, paths_, drudger_.slot, path);
      // A clone that the Session never reached needs no sandbox, which may be what has failed.
      if (findings_.digest.stage > Stage::workspace || worktree.clone() == nullptr ||
          !worktree.clone()->is_settled())
        worktrees.push_back(std::move(worktree));
    }
    drudger_.sandbox_health = quieten(sandbox, session_.id, worktrees);
    findings_.work_is_stranded = !Outpost{sandbox, drudger_.slot, directory_}.recover();
    withdraw_agent_files(sandbox.spec());
    drudger_.workspace_health = Health::usable;
    for (const Worktree& worktree : worktrees)
      drudger_.workspace_health = std::max(drudger_.workspace_health, worktree.health());
    const Changes before = changes_;
    if (!session_.collected) collect_all(worktrees);
    findings_.changed_nothing =
        session_.kind == SessionKind::fix &&
        std::ranges::equal(before, changes_, [&](const Change& old, const Change& change) {
          return changed_files(Git{below(paths_.root, change.repository)}, old.head, change.head).empty();
        });
    for (const Worktree& worktree : worktrees) {
      const Change* change = change_in(worktree);
      if (session_.is_read_only()) discard_if_touched(worktree, directory_);
      clean(worktree, change);
      if (change != nullptr && session_.writes() && !change->has_work())
        delete_branch(worktree.origin(), change->branch, change->head);
    }
  }

  void collect_all(const std::vector<Worktree>& worktrees) {
    std::vector<Kept> kept = directory_.read_kept();
    auto provided = directory_.read_provided();
    std::vector<fs::path> directories{paths_.workspace(drudger_.slot)};
    for (const Worktree& worktree : worktrees) {
      if (worktree.health() == Health::usable) directories.push_back(worktree.path());
    }
    // What a pass's agent changes is worth no more than what setup makes.
    const Stage reached =
        session_.is_read_only() ? std::min(findings_.digest.stage, Stage::setup) : findings_.digest.stage;
    if (reached >= Stage::agent) store_handback(read_handback(directories), directory_.path());
    for (const Worktree& worktree : worktrees) {
      const bool holds_work = reached >= Stage::agent && worktree.health() == Health::usable;
      std::ranges::move(
          collect(worktree, session_.task_id, change_in(worktree), reached, provided[worktree.repository()]),
          std::back_inserter(kept));
      if (holds_work && worktree.health() != Health::usable) {
        drudger_.workspace_health = Health::misplaced;
        trouble_ =
            fmt::format("git could not read the work in {}, which is kept whole", worktree.path().string());
      }
    }
    if (kept.empty()) return;
    Transaction transaction{site_.ledger};
    for (const Kept& entry : kept) record_kept(transaction, entry);
    save_changes(transaction, session_.task_id, changes_);
    session_.collected = true;
    save_session(transaction, session_);
    transaction.commit();
  }

  void record() {
    const Handback handback = stored_handback(directory_.path());
    findings_.questions = handback.questions;
    Transaction transaction{site_.ledger};
    Task task = get_task(site_.ledger, session_.task_id);
    meter_session(transaction, session_, findings_.digest, offset_);
    session_.ended_at = transaction.time();
    if (!findings_.ending)
      session_.duration = directory_.last_activity().value_or(session_.started_at) - session_.started_at;
    conclude(session_, task, changes_, findings_);
    if (session_.is_read_only()) record_outcome(transaction, session_, task, changes_);
    if (session_.runs_agent())
      update_latch(transaction, session_, session_.refusal ? findings_.digest.refusal : std::nullopt);
    // Others wait for a candidate, so its next step says at once whether it goes on, waits or drops out.
    if (task.candidate_of && session_.writes() && task.status == Status::ready)
      task.move_to(Phase::retrying, task.reason);
    if (!trouble_.empty() && task.is_under_way()) {
      if (session_.writes() && !task.order) task.order.emplace();
      task.move_to(Phase::tool, trouble_);
    }
    if (session_.kind == SessionKind::release)
      conclude_release(transaction, session_, task, changes_, handback);
    if (!handback.summary.empty() && (task.summary.empty() || session_.kind != SessionKind::conflict))
      task.summary = handback.summary;
    if (findings_.digest.stage >= Stage::agent)
      drudger_.agent_health = session_.refusal ? AgentHealth::refused : AgentHealth::ready;
    drudger_.session_id.reset();
    drudger_.checked_at = transaction.time();

    save_session(transaction, session_);
    save_drudger(transaction, drudger_);
    save_changes(transaction, task.id, changes_);
    save_task(transaction, task, "session.finished",
              {{"session_id", session_.id.text},
               {"kind", name_of(session_.kind)},
               {"outcome", name_of(session_.outcome)},
               {"session", logged_fields(session_)}});
    add_follow_ups(transaction, task, handback.follow_ups);
    transaction.commit();
  }

  Site& site_;
  Session session_;
  RunDirectory directory_;
  Drudger drudger_;
  ProjectPaths paths_;
  Changes changes_;
  Findings findings_;
  std::int64_t offset_ = 0;
  std::string trouble_;
};

}  // namespace

void close_out(Site& site, const SessionId& session) { CloseOut{site, session}.run(); }

}  // namespace drudge
