// The program: the CLI, and the two roles in which drudge starts itself.
#include <csignal>

#include "cli/cli.hpp"
#include "pipeline/advance.hpp"
#include "session/supervisor.hpp"
#include "util/log.hpp"

namespace drudge {
namespace {

// `internal supervise LEDGER RUN_DIRECTORY` and `internal advance LEDGER TASK`. A supervisor of one version
// may become the next version's `advance`, so that form stays as it is.
int run_internal(const std::string& role, const fs::path& ledger_file, const std::string& subject) try {
  if (role == "supervise") supervise(find_home(), ledger_file, RunDirectory{subject});
  // The ledger may have been deleted with its Session still running, and is not made anew.
  if (!fs::exists(ledger_file)) return 0;
  Site site{find_home(), ledger_file};
  advance_after_session(site, {subject});
  return 0;
} catch (const std::exception& error) {
  log(LogLevel::error, full_text(error));
  return 3;
}

}  // namespace
}  // namespace drudge

int main(int count, char** values) {
  std::signal(SIGPIPE, SIG_IGN);
  // An ignored SIGCHLD is inherited, and would lose every exit code.
  std::signal(SIGCHLD, SIG_DFL);
  const drudge::Strings arguments{values + 1, values + count};
  if (arguments.size() == 4 && arguments[0] == "internal")
    return drudge::run_internal(arguments[1], arguments[2], arguments[3]);
  return drudge::run_cli(arguments);
}
