// Makes a build of drudge that can be harmed at an exact point. The linker sends the program's calls of a few
// functions here: those by which it commits, starts a process, or replaces a file.
#include <poll.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "crash/trap.hpp"
#include "ledger/ledger.hpp"
#include "util/process.hpp"
#include "workspace/git.hpp"

#define DRUDGE_WRAPS(symbol, Result, name, ...)          \
  Result real_##name(__VA_ARGS__) asm("__real_" symbol); \
  Result on_##name(__VA_ARGS__) asm("__wrap_" symbol)

namespace drudge::testing {

DRUDGE_WRAPS(SYMBOL_MAIN, int, main, int, char**);
DRUDGE_WRAPS(SYMBOL_FORK, pid_t, fork, void);
DRUDGE_WRAPS(SYMBOL_SETSID, pid_t, setsid, void);
DRUDGE_WRAPS(SYMBOL_SETPGID, int, setpgid, pid_t, pid_t);
DRUDGE_WRAPS(SYMBOL_EXECV, int, execv, const char*, char* const*);
DRUDGE_WRAPS(SYMBOL_OPEN, int, open, const char*, sqlite3**, int, const char*);
DRUDGE_WRAPS(SYMBOL_COMMIT, void, commit, Transaction&);
DRUDGE_WRAPS(SYMBOL_SPAWN, pid_t, spawn, const Program&, const std::vector<int>&);
DRUDGE_WRAPS(SYMBOL_RUN, Finished, run, const Program&, Deadline, std::string_view);
DRUDGE_WRAPS(SYMBOL_REPLACE, void, replace, const fs::path&, std::string_view);

namespace {

const Trap& trap() {
  static const Trap one{variable(trap_variable).value(), own_program()};
  return one;
}

std::string kind_for(const Strings& argv) {
  if (argv.size() < 3 || argv[1] != "internal") return "command";
  return argv[2] == "supervise" ? "outer" : argv[2] == "serve" ? "daemon" : "worker";
}

// The rows that the open transaction has written, by table.
std::map<std::string, std::vector<std::int64_t>> written;

Strings names_of_rows(const Ledger& ledger, const std::string& table, const std::string& name) {
  Strings names;
  for (const std::int64_t row : written.contains(table) ? written[table] : std::vector<std::int64_t>{}) {
    auto query =
        ledger.database().prepare(fmt::format("SELECT {} FROM {} WHERE rowid = {}", name, table, row));
    if (query.step() && !query.is_null(0)) names.emplace_back(query.text(0));
  }
  return names;
}

// Empty for one that only keeps the time of polls and the like, and so records no intent.
std::string name_of_transaction(const Ledger& ledger) {
  for (const auto& [table, name] : std::initializer_list<std::pair<const char*, const char*>>{
           {"events", "nullif(type, 'work.updated')"},
           {"events", "'phase ' || (SELECT phase FROM tasks WHERE id = 'T-1')"},
           {"effects", "substr(key, 1, instr(key, ':') - 1) || ' ' || state"},
           {"kept", "'kept work'"},
           {"sessions", "iif(cost_usd > 0, 'usage', NULL)"},
           {"pulls", "iif(care = 'settled', 'pull settled', iif(number = 0, 'branch name', NULL))"}}) {
    if (const Strings names = names_of_rows(ledger, table, name); !names.empty()) return names.front();
  }
  return {};
}

// "git switch" or "docker start", also where a sandbox's command line leads to it.
std::string name_of_program(const Program& program) {
  const Strings& argv = program.argv;
  const auto git = std::ranges::find(argv, "git");
  if (git == argv.begin() || (git != argv.end() && git[-1] == "--"))
    return "git " + git[1] + (git[1] == "worktree" ? " " + git[2] : "");
  if (program.env.contains(git_caller_variable)) return "git script";
  const std::string name = fs::path{argv.at(0)}.filename();
  return name == "docker" || name == "podman" ? "engine " + argv.at(1) : name;
}

bool only_reads(const std::string& call) {
  // Some of these write objects, which nothing refers to yet.
  static const std::set<std::string> readers{
      "git cat-file",     "git commit-tree", "git config",     "git diff",          "git diff-tree",
      "git for-each-ref", "git hash-object", "git log",        "git ls-files",      "git ls-remote",
      "git ls-tree",      "git merge-base",  "git merge-tree", "git remote",        "git rev-list",
      "git rev-parse",    "git status",      "git var",        "git worktree list", "git write-tree",
      "engine image",     "engine info",     "engine inspect", "engine container"};
  return readers.contains(call);
}

Program in_shell(const std::string& script, Program program) {
  program.argv.insert(program.argv.begin(), {"/bin/sh", "-c", script, "sh"});
  return program;
}

Program failing(const Program& program) {
  return in_shell("echo 'fatal: this call was made to fail' >&2; exit 128", program);
}

// Some linkers also send the calls here that `run_program` makes from its own file.
thread_local bool is_in_run = false;

}  // namespace

int on_main(int count, char** values) {
  if (trap().kind_of(getpid()) != "close-out") trap().enrol(getpid(), kind_for({values, values + count}));
  return real_main(count, values);
}

pid_t on_fork() {
  const bool is_supervisor = trap().kind_of(getpid()) == "outer";
  const pid_t child = real_fork();
  // The child says what it is, and must have before its parent passes a point.
  while (is_supervisor && child > 0 && trap().kind_of(child).empty()) poll(nullptr, 0, 1);
  return child;
}

pid_t on_setsid() {
  trap().enrol(getpid(), "harness");
  trap().pass("started harness");
  return real_setsid();
}

int on_setpgid(pid_t process, pid_t group) {
  trap().enrol(getpid(), "inner");
  trap().pass("started inner half");
  return real_setpgid(process, group);
}

int on_execv(const char* file, char* const* argv) {
  trap().pass("ended supervision");
  trap().enrol(getpid(), "close-out");
  return real_execv(file, argv);
}

int on_open(const char* file, sqlite3** opened, int flags, const char* system) {
  const int code = real_open(file, opened, flags, system);
  if (code != SQLITE_OK) return code;
  sqlite3_update_hook(
      *opened,
      [](void*, int, const char*, const char* table, sqlite3_int64 row) { written[table].push_back(row); },
      nullptr);
  sqlite3_rollback_hook(*opened, [](void*) { written.clear(); }, nullptr);
  return code;
}

void on_commit(Transaction& transaction) {
  const std::string name = name_of_transaction(transaction.ledger());
  written.clear();
  // The forge has done it, and the ledger does not know.
  if (name.ends_with(" published")) trap().pass("carried out " + name.substr(0, name.find(' ')));
  real_commit(transaction);
  if (!name.empty()) trap().pass("recorded " + name);
}

pid_t on_spawn(const Program& program, const std::vector<int>& descriptors) {
  if (is_in_run) return real_spawn(program, descriptors);
  if (program.argv.at(0) == own_program()) {
    const pid_t child = real_spawn(program, descriptors);
    trap().enrol(child, kind_for(program.argv));
    if (program.argv.at(2) == "supervise") trap().pass("started supervisor");
    if (program.argv.at(2) == "start") trap().pass("started worker");
    return child;
  }
  const std::string call = name_of_program(program);
  const bool is_git = call.starts_with("git ");
  const bool fails = is_git && trap().pass("called " + call) == harm::failure;
  const pid_t child = real_spawn(fails ? failing(program) : program, descriptors);
  trap().pass("started " + (is_git ? call : program.argv.back().ends_with("/agent") ? "agent" : "verify"));
  return child;
}

Finished on_run(const Program& program, Deadline deadline, std::string_view input) {
  const std::string call = name_of_program(program);
  const std::string what = trap().pass("called " + call);
  if (what == harm::orphan) {
    real_spawn(in_shell(R"(sleep 0.3; exec "$@")", program), {memory_file(input).get(), nowhere, nowhere});
    raise(SIGKILL);
  }
  is_in_run = true;
  const std::shared_ptr<void> leaves{nullptr, [](void*) { is_in_run = false; }};
  Finished finished = real_run(what == harm::failure ? failing(program) : program, deadline, input);
  if (!only_reads(call)) trap().pass("ran " + call);
  return finished;
}

void on_replace(const fs::path& file, std::string_view bytes) {
  real_replace(file, bytes);
  if (contains(file.native(), "/runs/")) trap().pass("wrote " + file.filename().string());
}

}  // namespace drudge::testing
