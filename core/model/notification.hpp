// Something that a person who has walked away should hear of.
#pragma once

#include "model/task.hpp"

namespace drudge {

// clang-format off
enum class Occasion {
  needs_human, review_ready, job_failed, pr_opened, pr_merged, release_published, cost_limit, harness_limit,
  auth_expired, automation_paused, queue_empty, test,
};
// clang-format on
BOOST_DESCRIBE_ENUM(Occasion, needs_human, review_ready, job_failed, pr_opened, pr_merged, release_published,
                    cost_limit, harness_limit, auth_expired, automation_paused, queue_empty, test)

struct Notification {
  Occasion event = Occasion::test;
  // Raising the same key again does nothing.
  std::string key;
  // A first line that can stand alone, and then details.
  std::string text;
  std::optional<TaskId> task_id;
  std::string harness;
};
BOOST_DESCRIBE_STRUCT(Notification, (), (event, key, text, task_id, harness))

// Where the Task stands, why, and the command that moves it on. `mark` tells this time from the others.
Notification about_task(Occasion occasion, const Task& task, std::string_view mark);
// What to raise for a Task that has become BLOCKED. Nothing, when a person stopped it.
std::vector<Occasion> occasions_of_block(const Task& task);

}  // namespace drudge
