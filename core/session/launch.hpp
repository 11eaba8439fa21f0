// Records a drafted Session and starts its supervisor. The caller holds the Task's lock.
#pragma once

#include "session/draft.hpp"

namespace drudge {

// Work that belongs in the launch's own transaction, such as the decision that led to it.
using Alongside = std::function<void(Transaction&)>;

// Nothing, with nothing changed, when no Drudger is free.
std::optional<Session> try_launch(Site& site, const Project& project, Draft draft,
                                  const Alongside& alongside = {});
// Throws Conflict when no Drudger is free.
Session launch(Site& site, const Project& project, Draft draft, const Alongside& alongside = {});

// What a launch would do. Making it writes nothing.
struct Rehearsal {
  int slot = 0;
  fs::path workspace;
  std::string branch;
  std::string harness;
  Strings setup;
  Strings argv;
  Strings verify;
  std::string prompt;
  Strings warnings;
};
BOOST_DESCRIBE_STRUCT(Rehearsal, (),
                      (slot, workspace, branch, harness, setup, argv, verify, prompt, warnings))

Rehearsal rehearse(const Site& site, const Project& project, Draft draft);

}  // namespace drudge
