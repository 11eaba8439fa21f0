// Moves a base branch to a Change's candidate. This alone ever touches the user's checkout.
#pragma once

#include "model/change.hpp"
#include "workspace/git.hpp"

namespace drudge {

// Whether the base branch holds the candidate.
bool has_landed(const Git& git, const Change& change);

// What of the user's own work is in the way, in words; empty when nothing is.
std::string obstacle_to_landing(const Git& git, const Change& change);

// Moves the branch only from `onto`. Returns git's words if it would not, with nothing changed.
std::string land(const Git& git, const Change& change);

}  // namespace drudge
