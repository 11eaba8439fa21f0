// What doctor finds, for the files that add checks to it.
#pragma once

#include "commands/context.hpp"
#include "session/daemon_record.hpp"

namespace drudge {

enum class Diagnosis { ok, warn, fail };
BOOST_DESCRIBE_ENUM(Diagnosis, ok, warn, fail)

struct Check {
  std::string name;
  Diagnosis status = Diagnosis::ok;
  std::string detail;
  std::optional<std::string> remedy;
};
BOOST_DESCRIBE_STRUCT(Check, (), (name, status, detail, remedy))

struct Report {
  std::vector<Check> checks;
  Strings failed;
  Strings warnings;
  bool healthy = true;

  int exit_code() const { return healthy ? 0 : 2; }

  void add(Check check) {
    if (check.status != Diagnosis::ok)
      (check.status == Diagnosis::fail ? failed : warnings).push_back(check.name);
    healthy = failed.empty();
    checks.push_back(std::move(check));
  }

  // `probe` returns what it saw, or throws what is wrong. Says whether it passed.
  bool probe(const std::string& name, Diagnosis severity, const std::function<std::string()>& look) {
    try {
      add({name, Diagnosis::ok, look()});
      return true;
    } catch (const std::exception& failure) {
      const auto* error = dynamic_cast<const Error*>(&failure);
      add({name, severity, failure.what(),
           error != nullptr && !error->hint().empty() ? error->hint()
                                                      : "correct that, then run drudge doctor again"});
      return false;
    }
  }
};
BOOST_DESCRIBE_STRUCT(Report, (), (checks, failed, warnings, healthy))

// The file, its backups and the logins that it has as refused. Returns its scheduler.
std::optional<DaemonRecord> check_ledger(Report& report, const fs::path& file);
Check check_disk(const std::string& name, fs::path place);

// While one lives, this process has the variables that the scheduler started with, if one runs.
class DaemonsEyes {
 public:
  DaemonsEyes(Report& report, const std::optional<DaemonRecord>& daemon);
  DaemonsEyes(const DaemonsEyes&) = delete;
  DaemonsEyes& operator=(const DaemonsEyes&) = delete;
  ~DaemonsEyes();

 private:
  Environment own_;
};

// The sandbox, its limits and its hosts; the agent's program; and who is billed.
void check_sandbox_and_agent(Report& report, Context& context);

}  // namespace drudge
