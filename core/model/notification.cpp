#include "model/notification.hpp"

#include "model/lifecycle.hpp"

namespace drudge {

Notification about_task(Occasion occasion, const Task& task, std::string_view mark) {
  const std::string what = occasion == Occasion::review_ready ? "is ready for review"
                                                              : fmt::format("needs you ({})", task.state());
  return {occasion, fmt::format("{}:{}:{}", name_of(occasion), task.id, mark),
          fmt::format("{} {}: {}\n{}\nNext: {}", task.id, what, clip(task.title, 200), clip(task.reason, KiB),
                      next_command(task)),
          task.id};
}

std::vector<Occasion> occasions_of_block(const Task& task) {
  switch (task.phase.value_or(Phase::stopped)) {
    case Phase::stopped: return {};
    case Phase::question:
    case Phase::dependency: return {Occasion::needs_human};
    case Phase::budget:
      if (contains(task.reason, "cost_usd")) return {Occasion::needs_human, Occasion::cost_limit};
      return {Occasion::needs_human};
    default: return {Occasion::needs_human, Occasion::job_failed};
  }
}

}  // namespace drudge
