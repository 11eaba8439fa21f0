// Names what happens next to a Task that has no Session running. It only decides; each step's own file acts.
#pragma once

#include "config/settings.hpp"
#include "model/pass.hpp"

namespace drudge {

enum class Step {
  wait,
  start_agent,
  polish,
  check_head,
  check_base,
  pass,
  review,
  compare,
  choose,
  step_aside,
  make_candidates,
  check_candidates,
  land,
  release
};
BOOST_DESCRIBE_ENUM(Step, wait, start_agent, polish, check_head, check_base, pass, review, compare, choose,
                    step_aside, make_candidates, check_candidates, land, release)

struct Facts {
  Task task;
  Changes changes;
  bool drudger_is_free = true;
  bool first_in_line = true;
  // It was cut from the branch of a Task that is not merged yet.
  bool blocker_is_unmerged = false;
  // Its agent has reported a release, and nothing is left to merge.
  bool release_is_due = false;
  std::optional<PassRequest> owed_pass;
  // It has candidates, and waits for none of them.
  bool contest_is_over = false;
};

Step next_step(const Facts& facts, const Settings& settings);

bool has_verify_commands(const Changes& changes, const Settings& settings);
// Whether there is a candidate on which the verify commands have yet to pass.
bool awaits_check(const Changes& changes, const Settings& settings);

}  // namespace drudge
