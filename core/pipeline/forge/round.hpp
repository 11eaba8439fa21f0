// One pass of a project's sync, and the steps that it is made of. Only the holder of the project's forge lock
// makes one, so a forge is written to by one process at a time. Every step is safe to repeat.
#pragma once

#include "forge/connection.hpp"
#include "model/ci.hpp"
#include "pipeline/next_step.hpp"
#include "util/json.hpp"

namespace drudge {

struct Round {
  Site& site;
  const Project& project;
  Connections forges{site, project};
  // When something will have changed that no poll need wait for, such as the end of a grace.
  std::optional<Instant> look_again_at;

  const ForgeSettings& settings() const { return project.settings.forge; }
  void look_again(Instant moment) { look_again_at = std::min(moment, look_again_at.value_or(moment)); }
};

// Of a pull request, a merge or an issue.
constexpr std::size_t longest_pull_title = 240;

// A Change with its pull request.
struct Offer {
  Change& change;
  Connection& forge;
  PullLink link;
  // As the forge has it now; nothing while there is none.
  std::optional<forge::Pull> pull;
  CiVerdict verdict;
};

// A Task under its lock, with an Offer for each Change that is not merged and has work or a pull request.
struct Case : Facts {
  std::vector<Offer> offers;

  // The Task, its Changes, its pull requests and the event, as one transaction, with whatever `also` adds.
  void record(Ledger& ledger, std::string_view event, json::Object details = {},
              const std::function<void(Transaction&)>& also = {});
  // Stores the pull requests alone, if they have changed.
  void save_links(Ledger& ledger) const;
  // Moves it, unless it is there already for that reason. Says whether it did.
  bool move(Ledger& ledger, Phase phase, const std::string& reason, std::string_view event);
};

// Each of these says whether it has moved the Task on, after which the round leaves it alone.

// news.cpp: a merge, or someone else's push.
bool notice_merges(Round& round, Case& at);
bool notice_pushes(Round& round, Case& at);
// publish.cpp: pushes, and opens or rewrites the pull requests.
bool publish(Round& round, Case& at);
// Whether drudge itself has pushed, or tried to push, this commit to the branch.
bool is_own_push(const Ledger& ledger, const PullLink& link, const Commit& commit);
// feedback.cpp
void answer_feedback(Round& round, Case& at);
bool take_feedback(Round& round, Case& at);
// What trusted people have asked for and is still open, in words; empty when nothing is.
std::string open_feedback(const Offer& offer);
// checks.cpp: weighs the checks, and deals with those that have failed or take too long.
bool watch_checks(Round& round, Case& at);
bool offer_when_green(Round& round, Case& at);
// update.cpp: begins to bring the work up to its base, and goes on with that.
enum class Update { if_needed, always };
bool begin_update(Round& round, Case& at, Update when);
bool finish_update(Round& round, Case& at);
// merging.cpp
bool merge_on_forge(Round& round, Case& at);
// Takes the pull requests of a Task that is no longer to merge out of the forge's merge queue.
void leave_queue(Round& round, Task& task);

}  // namespace drudge
