// doctor's checks of the ledger, its disk, its backups and its scheduler.
#include <cstdlib>

#include "commands/doctor.hpp"
#include "ledger/backups.hpp"
#include "ledger/latches.hpp"
#include "ledger/migrations.hpp"

namespace drudge {
namespace {

constexpr std::uintmax_t little_space = 1024 * MiB;
constexpr std::uintmax_t too_little_space = 200 * MiB;
constexpr std::chrono::days old_backup{7};

std::string way_to_restore(const fs::path& file) {
  const std::vector<Backup> backups = list_backups(file);
  return backups.empty() ? "there is no backup beside it; save what can be saved with sqlite3's .recover"
                         : "run: " + shell_words({"drudge", "restore", backups.back().path});
}

// Says whether this drudge can open it as it is.
bool check_file(Report& report, const fs::path& file) {
  LedgerHealth health;
  try {
    refuse_emptied(file);
    health = inspect_ledger(file);
    if (health.integrity != "ok")
      throw Invalid{fmt::format("{} is damaged: {}", file.string(), health.integrity),
                    Hint{"restore a backup"}};
  } catch (const Error& error) {
    report.add({"ledger", Diagnosis::fail, error.what(),
                is_damage(error) || error.hint().empty() ? way_to_restore(file) : error.hint()});
    return false;
  }
  const fs::perms mode = fs::status(file).permissions();
  report.add({"ledger", Diagnosis::ok,
              fmt::format("{} (mode {:04o}, integrity ok)", file.string(), static_cast<unsigned>(mode))});
  if ((mode & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none) {
    report.add({"ledger-mode", Diagnosis::warn, "other users can read the ledger",
                "run: " + shell_words({"chmod", "600", file})});
  }
  report.add(health.journal_mode == "wal" ? Check{"journal-mode", Diagnosis::ok, "wal"}
                                          : Check{"journal-mode", Diagnosis::warn, health.journal_mode,
                                                  "keep the ledger on a local disk"});
  return health.schema_version == schema_version();
}

Check check_backups(const Ledger& ledger) {
  const std::vector<Backup> backups = list_backups(ledger.file());
  const std::string detail =
      backups.empty() ? "none yet" : "the newest is of " + local_time(backups.back().made_at);
  const Instant since =
      backups.empty() ? housekeeping_due_at(ledger).value_or(now()) : backups.back().made_at;
  if (now() < since + old_backup) return {"backups", Diagnosis::ok, detail};
  return {"backups", Diagnosis::warn, detail, "run: drudge backup"};
}

void replace_environment(const Environment& variables) {
  for (const auto& entry : current_environment()) unsetenv(entry.first.c_str());
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace

std::optional<DaemonRecord> check_ledger(Report& report, const fs::path& file) {
  if (!fs::exists(file) && !list_backups(file).empty()) {
    report.add(
        {"ledger", Diagnosis::fail, file.string() + " has gone, and has backups", way_to_restore(file)});
    return std::nullopt;
  }
  if (!fs::exists(file)) {
    report.add({"ledger", Diagnosis::warn, file.string() + " does not exist yet", "run: drudge init"});
    return std::nullopt;
  }
  if (!check_file(report, file)) return std::nullopt;
  const Ledger ledger{file};
  report.add(check_backups(ledger));
  for (const Latch& latch : list_latches(ledger)) {
    if (!latch.holds(now()) || !latch.needs_person()) continue;
    report.add(
        {"login:" + latch.harness, Diagnosis::warn, latch.in_words(),
         fmt::format("mend its login or its billing, then run: drudge limit clear {}", latch.harness)});
  }
  return find_daemon(ledger);
}

Check check_disk(const std::string& name, fs::path place) {
  while (!fs::exists(place)) place = place.parent_path();
  const std::uintmax_t available = fs::space(place).available;
  const std::string detail = fmt::format("{} MiB free on {}", available / MiB, place.string());
  if (available >= little_space) return {name, Diagnosis::ok, detail};
  return {name, available < too_little_space ? Diagnosis::fail : Diagnosis::warn, "only " + detail,
          "free some space; drudge prune and drudge drudger nuke remove what drudge can spare"};
}

DaemonsEyes::DaemonsEyes(Report& report, const std::optional<DaemonRecord>& daemon)
    : own_{current_environment()} {
  Environment theirs;
  for (const std::string& entry : daemon ? variables_of(daemon->pid) : Strings{})
    theirs[entry.substr(0, entry.find('='))] = entry.substr(entry.find('=') + 1);
  if (theirs.empty()) {
    report.add({"scheduler", Diagnosis::ok,
                fmt::format("{}, so the checks below use this shell's variables",
                            daemon ? "its variables cannot be read" : "none is running")});
    return;
  }
  replace_environment(theirs);
  Check check{
      "scheduler", Diagnosis::ok,
      fmt::format("pid {}; the checks below use its variables and its PATH, not this shell's", daemon->pid)};
  if (daemon->version != DRUDGE_VERSION)
    check = {"scheduler", Diagnosis::warn,
             fmt::format("{}, and it is version {}", check.detail, daemon->version),
             "run: drudge daemon restart"};
  report.add(std::move(check));
}

DaemonsEyes::~DaemonsEyes() { replace_environment(own_); }

}  // namespace drudge
