#include "support/world.hpp"

#include <poll.h>

#include <csignal>

#include "util/json.hpp"
#include "util/linux.hpp"

namespace drudge::testing {
namespace {

constexpr Duration patience = 90s;
// A command that drives a real agent CLI takes a while.
constexpr Duration longest_command = 4min;

std::string as_text(const json::Value& value) {
  return value.is_string() ? std::string{value.get_string()} : json::write(value);
}

std::optional<json::Value> find(const Answer& answer, const std::string& path) {
  boost::system::error_code missing;
  const json::Value whole = json::parse(answer.out, "the output " + answer.out + answer.err);
  const json::Value* value = whole.find_pointer("/" + path, missing);
  return value != nullptr ? std::optional{*value} : std::nullopt;
}

json::Value get(const Answer& answer, const std::string& path) {
  const auto value = find(answer, path);
  if (!value) FAIL("there is no " << path << " in " << answer.out);
  return *value;
}

Strings joined(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void write_script(const fs::path& file, const std::string& text) { put(file, "#!/bin/sh\n" + text + "\n"); }

}  // namespace

std::string Answer::operator[](const std::string& path) const { return as_text(get(*this, path)); }

bool Answer::has(const std::string& path) const { return find(*this, path).has_value(); }

double Answer::number(const std::string& path) const { return get(*this, path).to_number<double>(); }

std::string Answer::each(const std::string& list, const std::string& key) const {
  Strings values;
  const json::Value items = get(*this, list);
  for (const json::Value& item : items.as_array()) values.push_back(as_text(item.at(key)));
  return join(values, " ");
}

std::string Answer::state() const {
  const std::string phase = (*this)["phase"];
  return (*this)["status"] + (phase == "null" ? "" : "/" + phase);
}

void wait_until(const std::function<bool()>& condition) {
  for (const Deadline deadline{patience}; !condition(); poll(nullptr, 0, 10)) {
    if (deadline.passed()) FAIL("a condition did not come to hold");
  }
}

bool is_running(pid_t pid) { return !wait_for_end(pid, Deadline{1ms}); }

void put(const fs::path& file, const std::string& text) {
  fs::create_directories(file.parent_path());
  replace_file(file, text);
  if (text.starts_with("#!")) fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
}

std::string finding(const Answer& report, const std::string& name, const std::string& key) {
  for (int i = 0; report.has(fmt::format("checks/{}", i)); ++i) {
    if (report[fmt::format("checks/{}/name", i)] == name) return report[fmt::format("checks/{}/{}", i, key)];
  }
  FAIL("there is no check " << name << " in " << report.out);
  return {};
}

World::World(const std::string& agent, const std::string& settings) {
  std::signal(SIGPIPE, SIG_IGN);
  cwd = repository();
  for (const fs::path& folder : {home(), repository(), scratch() / "bin"}) fs::create_directories(folder);
  env = {{"HOME", scratch() / "home"}, {"PATH", (scratch() / "bin").string() + ":/usr/bin:/bin"},
         {"SCRATCH", scratch()},       {"USER", "tester"},
         {"TMPDIR", scratch()},        {"GIT_CONFIG_NOSYSTEM", "1"}};
  write_file(scratch() / "home" / ".gitconfig",
             "[user]\nname = Tester\nemail = tester@localhost\n[init]\ndefaultBranch = main\n");
  write_script(scratch() / "bin" / "hold", R"(until [ -e "$SCRATCH/$1" ]; do sleep 0.02; done)");
  add_machine_settings(
      fmt::format("agent.harness = 'command'\nagent.env = ['SCRATCH']\nagents.command.argv = ['{}']\n",
                  (scratch() / "bin" / "agent").string()));
  set_agent(agent);
  set_settings(settings);
  sh("git init -q && echo hello > README.md && git add -A && git commit -qm 'First commit'");
}

World::~World() {
  try {
    if (std::uncaught_exceptions() > 0 && fs::exists(home() / "ledger.sqlite"))
      WARN("Tasks that are not done: " << sh(
               "sqlite3 ~/.drudge/ledger.sqlite \"SELECT id, phase, substr(reason, 1, 300) FROM tasks WHERE "
               "status != 'DONE' LIMIT 20\" || true"));
    kill_everything();
  } catch (const std::exception& error) {
    WARN(error.what());
  }
}

fs::path World::workspace(int slot) const {
  return repository() / ".drudge" / "worktrees" / fmt::format("slot-{}", slot);
}

fs::path World::program() { return fs::path{DRUDGE_BUILD_DIR} / "drudge"; }

void World::adopt(const Environment& variables) {
  env = overlay(variables, {{"SCRATCH", scratch()}, {"DRUDGE_HOME", home()}});
}

void World::set_agent(const std::string& script) const {
  write_script(scratch() / "bin" / "agent",
               "set -e\nPROMPT=\"$SCRATCH/prompt-$DRUDGE_SESSION_ID\"\ncat > \"$PROMPT\"\n" + script);
}

void World::set_settings(const std::string& settings) const {
  replace_file(repository() / "drudge.toml", settings + "\n");
}

void World::add_machine_settings(const std::string& settings) const {
  open_for_appending(home() / "config.toml").write_all(settings + "\n");
}

Answer World::drudge(const Strings& arguments, std::string_view input) const {
  return {run_program({joined({program()}, arguments), cwd, env}, Deadline{longest_command}, input)};
}

Answer World::ok(const Strings& arguments) const {
  Answer answer = drudge(arguments);
  if (!answer.ok())
    FAIL(shell_words(arguments) << " exited " << answer.exit_code << ": " << answer.out << answer.err);
  return answer;
}

pid_t World::start(const Strings& arguments, const std::string& name) const {
  const Fd out = open_for_appending(scratch() / name);
  return spawn({joined({program()}, arguments), cwd, env}, {nowhere, out.get(), out.get()});
}

std::string World::sh(const std::string& command) const {
  const Finished finished = run_program({{"sh", "-ec", command}, cwd, env}, Deadline{longest_command});
  if (!finished.ok())
    FAIL(command << " exited " << finished.exit_code << ": " << finished.out << finished.err);
  return std::string{trim(finished.out)};
}

std::string World::add(const std::string& title, const Strings& options) const {
  return ok(joined({"task", "add", title}, options))["task_id"];
}

Answer World::run(const std::string& title, const Strings& options) const {
  return drudge(joined({"run", title}, options));
}

Answer World::finish(const std::string& title) const {
  Answer task = run(title);
  if (!task.has("status")) FAIL(task.out);
  if (task["status"] != "REVIEW") FAIL(task.out << drudge({"task", "runlog", task["id"]}).out);
  return task;
}

Answer World::launch(const std::string& title) const { return ok({"task", "run", add(title)}); }

Answer World::wait_for_state(const std::string& state, const std::string& task) const {
  Answer answer;
  for (const Deadline deadline{patience};; poll(nullptr, 0, 10)) {
    answer = show(task);
    if (answer.state() == state && !contains(answer.each("sessions", "outcome"), "working")) return answer;
    if (deadline.passed()) FAIL(task << " did not reach " << state << ": " << answer.out);
  }
}

std::string World::run_file(int session, const std::string& name, const std::string& task) const {
  return read_file(fs::path{show(task)[fmt::format("sessions/{}/run_dir", session)]} / name);
}

std::string World::sql(const std::string& statement) const {
  return sh(shell_words({"sqlite3", "-cmd", ".timeout 10000", home() / "ledger.sqlite", statement}));
}

void World::release(const std::string& name) const { write_file(scratch() / name, ""); }

std::string World::wait_for_file(const std::string& name) const {
  wait_until([&] { return read_tail(scratch() / name, 1) == "\n"; });
  return std::string{trim(read_file(scratch() / name))};
}

void World::kill_everything() const {
  // They are frozen first, so that none sees another die and cleans up.
  for (const pid_t pid : processes_with_variable("SCRATCH", scratch().native())) kill(pid, SIGSTOP);
  kill_processes_with_variable("SCRATCH", scratch().native());
}

}  // namespace drudge::testing
