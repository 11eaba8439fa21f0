// The daily backup, and the removal of what has aged. No row of the ledger, no branch and no ref is ever
// removed.
#pragma once

#include "session/site.hpp"

namespace drudge {

struct Pruned {
  std::vector<fs::path> run_dirs;
  std::vector<fs::path> backups;
};
BOOST_DESCRIBE_STRUCT(Pruned, (), (run_dirs, backups))

// The run directories of Tasks that ended over retention.days ago, and the daily backups that are older than
// backup.keep_days, but for the newest.
Pruned find_aged(const Ledger& ledger, const Settings& machine);
void remove_aged(const Pruned& aged);

// Does both if they are due.
void keep_house(Site& site, const Settings& machine);

}  // namespace drudge
