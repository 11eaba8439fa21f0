#include "session/follow_ups.hpp"

#include "ledger/tasks.hpp"
#include "model/todo_list.hpp"
#include "util/crypto.hpp"

namespace drudge {

void add_follow_up(Transaction& transaction, const Task& origin, const std::string& title,
                   const std::string& description) {
  Task task;
  task.title = clip(title, longest_title / 2);
  task.description = description;
  task.seed_key = fmt::format("follow-up:{}:{}", origin.id, sha256(lower(title)).substr(0, 16));
  task.project_id = origin.project_id;
  task.parent = origin.parent.value_or(origin.id);
  tidy_ticket(task);
  if (!find_seeded_task(transaction.ledger(), task.seed_key)) add_task(transaction, task);
}

void add_follow_ups(Transaction& transaction, const Task& origin, const std::string& markdown) {
  constexpr std::size_t most_follow_ups = 20;
  // Only the chosen candidate's count, as its Task's.
  if (origin.candidate_of) return;
  std::vector<TodoItem> items = open_items(markdown);
  items.resize(std::min(items.size(), most_follow_ups));
  for (const TodoItem& item : items) {
    add_follow_up(transaction, origin, item.title,
                  fmt::format("{}{}Suggested by the agent that worked on {}.", item.details,
                              item.details.empty() ? "" : "\n\n", origin.id));
  }
}

}  // namespace drudge
