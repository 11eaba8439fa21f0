// What was spent, and what came of it. Days are the machine's local ones.
#pragma once

#include "ledger/ledger.hpp"
#include "model/task.hpp"
#include "model/usage.hpp"

namespace drudge {

struct ReportFilter {
  std::optional<ProjectId> project;
  std::optional<Instant> from;
  // The first moment that is left out.
  std::optional<Instant> to;
  std::optional<std::string> harness;
  std::optional<std::string> model;
  std::optional<TaskId> task;
};

enum class Grouping { none, project, harness, model, day };

struct SpendGroup : Spend {
  // Nothing for a project that was removed, or a model that was not named.
  std::optional<std::string> name;
};
BOOST_DESCRIBE_STRUCT(SpendGroup, (Spend), (name))

// Days come in order, and other groups dearest first.
std::vector<SpendGroup> spend_by(const Ledger& ledger, Grouping grouping, const ReportFilter& filter);
Spend spend_in(const Ledger& ledger, const ReportFilter& filter);

// What one Session spent on one model on one day.
struct SpendLine : Spend {
  std::string day;
  std::string project;
  TaskId task_id;
  std::string title;
  SessionId session_id;
  std::string harness;
  std::string model;
};
BOOST_DESCRIBE_STRUCT(SpendLine, (Spend), (day, project, task_id, title, session_id, harness, model))

// Oldest first.
std::vector<SpendLine> spend_lines(const Ledger& ledger, const ReportFilter& filter);

struct TaskHistory {
  Status status{};
  bool merged = false;
  // Those of its last agent.
  std::string harness;
  std::string model;
  std::string prompt;
  // When its first agent started.
  Instant started_at;
  // When it was done, or else last changed.
  Instant ended_at;
  // Agents' Sessions after the first, without those that never got going.
  int retries = 0;
  Money cost_usd;
  bool cost_estimated = false;
  std::int64_t unpriced_tokens = 0;
};
BOOST_DESCRIBE_STRUCT(TaskHistory, (),
                      (status, merged, harness, model, prompt, started_at, ended_at, retries, cost_usd,
                       cost_estimated, unpriced_tokens))

// The Tasks that drudge's agents worked on, and whose `ended_at` is within the filter's times.
std::vector<TaskHistory> task_histories(const Ledger& ledger, const ReportFilter& filter);

}  // namespace drudge
