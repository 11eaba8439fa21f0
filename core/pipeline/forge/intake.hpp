// Issues become Tasks.
#pragma once

#include "pipeline/forge/round.hpp"

namespace drudge {

struct Intake {
  std::vector<TaskId> added;
  std::vector<TaskId> queued;
  // Back to INBOX, stopped or cancelled.
  std::vector<TaskId> taken_back;
  // Why an issue that asks to be queued is not.
  Strings notes;
};
BOOST_DESCRIBE_STRUCT(Intake, (), (added, queued, taken_back, notes))

// Reads the repository's open issues. It writes to the forge only for those that it queues.
void take_in(Round& round, const std::string& repository, Intake& result);

// Changes when its title or its text does.
std::string hash_of(const forge::Item& issue);

}  // namespace drudge
