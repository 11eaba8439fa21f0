#include "session/metering.hpp"

#include "config/load.hpp"
#include "config/paths.hpp"
#include "ledger/notifications.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "util/json_codec.hpp"
#include "util/log.hpp"

namespace drudge {

bool Metering::update() try {
  offset_ = directory_.read_events(offset_, [&](const AgentEvent& event) {
    digest_.add(event);
    since_events_ = {};
  });
  const bool needs_help = !called_for_help_ && has_gone_quiet();
  if (needs_help) directory_.mark_quiet();
  if (offset_ == stored_ && !needs_help) return false;
  if (!ledger_) ledger_.emplace(ledger_file_);
  Transaction transaction{*ledger_};
  const std::int64_t last_raised = last_notification(*ledger_);
  store(transaction);
  if (needs_help) {
    raise(transaction,
          {Occasion::needs_human, "needs_human:quiet:" + plan_.session.text,
           fmt::format("The agent of {0} has written nothing for {1}.\nNext: drudge task runlog {0}",
                       plan_.task, format_duration(plan_.limits.quiet)),
           plan_.task});
  }
  const bool raised = last_notification(*ledger_) != last_raised;
  transaction.commit();
  allowance_.grant(granted_, digest_.spend.cost_usd);
  stored_ = offset_;
  called_for_help_ = called_for_help_ || needs_help;
  release_free_memory();
  return raised;
} catch (const std::exception& error) {
  if (!std::exchange(complained_, true)) log(LogLevel::warn, "cannot meter the session: " + full_text(error));
  return false;
}

void Metering::store(Transaction& transaction) {
  Session session = get_session(*ledger_, plan_.session);
  if (plan_.agent && digest_.spend.cost_usd != Money{}) follow_settings(session);
  meter_session(transaction, session, digest_, offset_);
  granted_ = session.ceilings.empty() ? std::nullopt : std::optional{session.allowance};
  if (auto drudger = drudger_occupied_by(*ledger_, plan_.task); drudger && digest_.stage > Stage::workspace) {
    drudger->sandbox_health = drudger->workspace_health = Health::usable;
    drudger->checked_at = transaction.time();
    save_drudger(transaction, *drudger);
  }
}

// A ceiling that a person sets, on seeing the cost run away, holds for the agents that are spending it.
void Metering::follow_settings(Session& session) try {
  const fs::path home = find_home();
  const ProjectPaths paths{plan_.root};
  std::vector<fs::file_time_type> written;
  for (const fs::path& file : {machine_settings_file(home), paths.settings(), paths.local_settings()}) {
    std::error_code missing;
    written.push_back(fs::last_write_time(file, missing));
  }
  if (std::exchange(settings_written_, written) == written) return;
  std::vector<Ceiling> ceilings =
      load_project_settings(load_machine_settings(home), plan_.root).cost_ceilings();
  if (json::from(ceilings) == json::from(session.ceilings)) return;
  session.ceilings = std::move(ceilings);
  session.allowance = {};
} catch (const Error& error) {
  log(LogLevel::info, fmt::format("the ceilings stay as they were: {}", error.what()));
}

bool Metering::has_gone_quiet() const {
  return digest_.stage == Stage::agent && plan_.limits.quiet != 0s &&
         since_events_.elapsed() > plan_.limits.quiet &&
         now() - directory_.last_activity().value_or(now()) > plan_.limits.quiet;
}

}  // namespace drudge
