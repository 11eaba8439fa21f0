// The form that a pass's answer must have, and the reading of what its agent said.
#pragma once

#include "session/run_directory.hpp"

namespace drudge {

// What ends a pass's prompt, whatever its template says.
std::string answer_rules(SessionKind kind);

struct Reading {
  // One of the structs of model/answers.hpp; empty when there is a complaint.
  RawJson answer;
  std::string complaint;
};

// From the last run of the Session's agent.
Reading read_answer(const RunDirectory& directory, const Plan& plan);

inline fs::path answer_file(const RunDirectory& directory) { return directory.path() / "answer.json"; }

}  // namespace drudge
