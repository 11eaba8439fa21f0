// Labels new issues, and screens those that would be queued with no person's word.
#pragma once

#include "pipeline/forge/round.hpp"

namespace drudge {

// Goes through one repository's open issues in one sync.
class Triager {
 public:
  Triager(Round& round, Connection& forge) : round_{round}, forge_{forge} {}

  // Takes the issue's next step under triage.label. An issue that `is_about_to_start` is looked at even if it
  // has its labels.
  void label(const forge::Item& issue, const IssueLink& link, bool is_about_to_start);

  // Why the issue may not be queued by itself, which is then shown on it. Empty when it may, and nothing
  // while its triage is still to come.
  std::optional<std::string> screen(const forge::Item& issue, const IssueLink& link);

 private:
  bool gets_an_agent(const forge::Item& issue);
  void begin(const TaskId& id, bool by_agent);

  Round& round_;
  Connection& forge_;
  // A long backlog is labelled over several syncs, to spare the forge's quota.
  int writes_left_ = 20;
};

// Whether the Task's reason is one that `screen` gave.
bool is_screened_out(const Task& task);

}  // namespace drudge
