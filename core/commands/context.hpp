// Who runs a command, and where. The ledger and the settings are opened when they are first needed.
#pragma once

#include "commands/page.hpp"
#include "session/site.hpp"
#include "util/json.hpp"

namespace drudge {

// What a front may withhold from its callers: to accept work, to change what keeps agents in bounds, and to
// start work despite a pause, a drain or a latch.
enum class Right { none, accept, safety, overrule };

// What a front gives a command.
struct Caller {
  // Who the ledger says has acted: the user, or a token's name.
  std::string name;
  // Empty for a caller who is in none, and so must name a project.
  fs::path directory;
  // Empty for DRUDGE_DB, or else the ledger in the home.
  fs::path ledger;
  // Empty for the project that holds `directory`.
  std::string project;
  // Takes a line about work in progress.
  std::function<void(const Row&)> progress = [](const Row&) {};
  // Takes one item of a stream, such as --follow gives, as data and as text.
  std::function<void(const json::Object&, const Row&)> stream = [](const json::Object&, const Row&) {};
  // Takes what to tell a person who interrupts the command.
  std::function<void(const std::string&)> on_interrupt = [](const std::string&) {};
  // It has come through HTTP or MCP, and not from this machine's shell.
  bool remote = false;
  std::vector<Right> withheld;
  // Takes a whole result that replaces the one before. Only a terminal has it.
  std::function<void(const json::Object&, const std::function<void(Page&)>&)> redraw;
};

class Context {
 public:
  explicit Context(Caller caller);

  const Caller& caller() const { return caller_; }
  const fs::path& home() const { return home_; }
  fs::path ledger_file();
  Site& site();
  Ledger& ledger() { return site().ledger; }
  // The site, once Sessions whose supervisors have died are closed and their Tasks have moved on.
  Site& current_site();
  // Starts the notifications and hooks that wait, if the ledger was opened and the settings could be read.
  void deliver_notifications();

  // From config.toml. The first call puts the variables of its env_file in this process's environment.
  const Settings& machine_settings();
  std::optional<fs::path> project_root();
  // The project's settings, or else the machine's. Needs no ledger, unless the caller named a project.
  const Settings& settings();
  // While a scheduler runs, the settings that it works from stand in for broken ones, with a warning. False
  // when there are none.
  bool use_last_good_settings(const Error& error);
  // Registers a project that the ledger does not know yet. Null outside any project.
  const Project* find_project();
  // Throws Invalid outside any project, saying what is missing.
  const Project& project();
  std::optional<ProjectId> project_id();

  // With no scheduler, starts a process that shows on the forge what has happened to its Tasks.
  void show_on_forge();

  // The id as the ledger writes it, from an id, `#123` or an address on the forge. Throws NotFound.
  TaskId task_id(const std::string& name);

 private:
  Caller caller_;
  fs::path home_;
  std::optional<Settings> machine_settings_;
  std::optional<Settings> settings_;
  std::optional<Site> site_;
  std::optional<Project> project_;
};

}  // namespace drudge
