// The Tasks that wait for a person.
#pragma once

#include "ledger/ledger.hpp"
#include "model/task.hpp"

namespace drudge {

struct Need {
  TaskId id;
  std::string title;
  Status status{};
  std::optional<Phase> phase;
  std::string reason;
  std::string next;
};
BOOST_DESCRIBE_STRUCT(Need, (), (id, title, status, phase, reason, next))

// Among the oldest `most_of_each` of each status, and then those whose agents have gone quiet.
std::vector<Need> find_needs(const Ledger& ledger, std::optional<ProjectId> project, int most_of_each);
// How many more of a status wait for a person than find_needs gives.
std::int64_t unlisted_needs(const Ledger& ledger, std::optional<ProjectId> project, Status status,
                            int most_of_each);
// Whether a Task in this phase moves on without a person.
bool is_patient(std::optional<Phase> phase);

}  // namespace drudge
