// The files of one Session. docs/sessions.md lists them.
#pragma once

#include "session/plan.hpp"

namespace drudge {

// Files that drudge or setup put in a work tree, each with its time of writing. One with no time is never the
// agent's work, whatever it does to it.
using Provided = std::map<std::string, std::optional<std::int64_t>>;

class RunDirectory {
 public:
  explicit RunDirectory(fs::path path) : path_{std::move(path)} {}

  const fs::path& path() const { return path_; }
  fs::path prompt() const { return path_ / "prompt.txt"; }
  fs::path stream() const { return path_ / "stream.jsonl"; }
  fs::path errors() const { return path_ / "stderr.log"; }
  fs::path events() const { return path_ / "events.jsonl"; }
  fs::path scratch() const { return path_ / "scratch"; }
  fs::path pull_requests() const { return path_ / "pull-requests"; }
  // setup.log, verify.log, commit.log
  fs::path log(Stage stage) const { return path_ / (name_of(stage) + ".log"); }
  // Is there when the stream from another machine has dropped.
  fs::path dropped() const { return path_ / "dropped"; }
  fs::path supervisor_log() const { return path_ / "supervisor.log"; }

  void create(const Plan& plan, std::string_view prompt_text) const;
  Plan read_plan() const;

  void write_ending(const Ending& ending) const;
  std::optional<Ending> read_ending() const;

  // What a supervisor found in its workspace and put in a safe place, for close-out to record.
  void add_kept(const std::vector<Kept>& kept) const;
  std::vector<Kept> read_kept() const;

  // By repository.
  void write_provided(const std::map<std::string, Provided>& provided) const;
  std::map<std::string, Provided> read_provided() const;

  // Those that the proxy turned away. It is safe to add one from any thread.
  void add_refused_host(const std::string& host) const;
  Strings refused_hosts() const;

  // Visits the events from `offset` on, and returns the offset after them.
  std::int64_t read_events(std::int64_t offset, const std::function<void(const AgentEvent&)>& visit) const;

  bool has_agent_output() const;
  // When the Session last wrote anything.
  std::optional<Instant> last_activity() const;
  // The supervisor marks an agent that has gone quiet, so that no look at the others need read their plans.
  void mark_quiet() const;
  // Whether it has, and has written nothing since for limits.quiet.
  bool is_quiet(Instant time) const;

 private:
  fs::path path_;
};

}  // namespace drudge
