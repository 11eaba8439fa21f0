// The outer half's work: it carries a running Session's events into the ledger, and renews its allowance.
#pragma once

#include "ledger/ledger.hpp"
#include "session/allowance.hpp"
#include "session/run_directory.hpp"

namespace drudge {

class Metering {
 public:
  Metering(fs::path ledger_file, const RunDirectory& directory, const Plan& plan, const Allowance& allowance)
      : ledger_file_{std::move(ledger_file)}, directory_{directory}, plan_{plan}, allowance_{allowance} {}

  // Never throws: the events file is the record, so what fails here is made up for at close-out.
  // Says whether it has raised a notification.
  bool update();

 private:
  void store(Transaction& transaction);
  void follow_settings(Session& session);
  bool has_gone_quiet() const;

  fs::path ledger_file_;
  const RunDirectory& directory_;
  const Plan& plan_;
  const Allowance& allowance_;
  std::optional<Ledger> ledger_;
  Digest digest_;
  std::optional<Money> granted_;
  std::vector<fs::file_time_type> settings_written_;
  std::int64_t offset_ = 0;
  std::int64_t stored_ = 0;
  Stopwatch since_events_;
  bool called_for_help_ = false;
  bool complained_ = false;
};

}  // namespace drudge
