// What an issue's own words say of it, with no model.
#pragma once

#include "model/answers.hpp"

namespace drudge {

// The risk screen: why a person should read this before an agent gets it. Empty when nothing says so.
Strings screen_risks(std::string_view text);

// Of `allowed`, the one of bug, documentation and enhancement that fits best. An issue with no risk also gets
// the first other label that is in `ready` too.
Triage triage_by_keywords(const Ticket& ticket, const Strings& allowed, const Strings& ready);

}  // namespace drudge
