// The steps of the Task at the front of a merge line.
#pragma once

#include "pipeline/next_step.hpp"
#include "session/site.hpp"

namespace drudge {

// The agent's PR.md; or else its only commit's message; or else the title over a list of its commits.
std::string work_message(const Git& git, const Task& task, const Change& change, const Strings& attribution);
// Gives the conflict to the agent, or blocks the Task when none may have it.
void send_conflict_back(Site& site, const Project& project, Facts& facts, const Change& change,
                        const Strings& files);

// A stacked Task leaves the line until its blocker has merged.
void wait_for_blocker(Site& site, Task task);
// Whether a Task in `waiting_checkout` would only come back to it.
bool is_checkout_in_the_way(const Site& site, const Task& task);

// Records, for each Change, the base as it is and the commit that would replace it. A conflict goes to the
// agent.
void make_candidates(Site& site, const Project& project, Facts facts);
// Moves the bases, none of them unless all can move.
void land_candidates(Site& site, const Project& project, Facts facts);

// Records the candidates that their bases hold, however they got there, and finishes a Task that has no
// others.
void note_merges(Site& site, Task task, Changes changes);

// If someone has moved a branch since it was checked, the Task becomes theirs. Says whether that happened.
bool yield_to_person(Site& site, const fs::path& root, Task& task, Changes& changes);

}  // namespace drudge
