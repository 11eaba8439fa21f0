#include "session/parts.hpp"

#include <algorithm>

#include "ledger/contexts.hpp"
#include "ledger/parts.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/manifest.hpp"
#include "model/todo_list.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

std::string whole_in_words(const Task& whole) {
  Strings paragraphs{whole.title};
  Strings terms{whole.objective, whole.acceptance};
  terms.insert(terms.end(), whole.acceptance_criteria.begin(), whole.acceptance_criteria.end());
  terms.push_back(whole.description);
  for (const std::string& term : terms) {
    if (!contains(paragraphs, term)) paragraphs.push_back(term);
  }
  return join(paragraphs, "\n\n");
}

Task task_for(const Part& part, const Task& parent) {
  Task task;
  task.title = clip(part.title, longest_title / 2);
  task.description = fmt::format(
      "{}{}This is one part of {}, and the only one to do here. Other agents do the rest. The whole, for "
      "context:\n\n> {}",
      part.description, part.description.empty() ? "" : "\n\n", parent.id,
      replace_all(trim(clip(whole_in_words(parent), 64 * KiB)), "\n", "\n> "));
  task.kind = parent.kind;
  task.priority = parent.priority;
  task.tags = parent.tags;
  task.owner = parent.owner;
  task.parent = parent.parent.value_or(parent.id);
  task.repos = parent.repos;
  task.base = parent.base;
  task.agent = parent.agent;
  task.model = parent.model;
  task.project_id = parent.project_id;
  if (!parent.is_from_forge()) task.ticket = parent.ticket;
  return task;
}

}  // namespace

Split split_by_checklist(const Task& task) {
  Split split;
  std::map<std::string, int> numbers;
  const std::vector<TodoItem> items = open_items(task.description);
  for (const Node& node : make_manifest(task, {}).nodes) {
    if (node.done || node.source != "task-list") continue;
    Part part{.title = node.title};
    // A node's title lacks the words that name what it comes after.
    auto item = std::ranges::find(items, node.title, &TodoItem::title);
    if (item == items.end())
      item = std::ranges::find_if(items,
                                  [&](const TodoItem& each) { return each.title.starts_with(node.title); });
    if (item != items.end()) part.description = item->details;
    for (const std::string& needed : node.depends_on) {
      if (numbers.contains(needed)) part.after.push_back(numbers[needed]);
    }
    split.parts.push_back(std::move(part));
    numbers[node.id] = static_cast<int>(split.parts.size());
  }
  if (split.parts.size() < 2) split.parts.clear();
  return split;
}

void add_parts(Transaction& transaction, Task& parent, Split split, Pass& pass) {
  if (pass.queue && parent.status == Status::inbox && !split.parts.empty()) parent.move_to(Phase::queued);
  const std::vector<TaskId> prerequisites = parent.depends_on;
  // The parts and the parent share equally what is left of its tokens.
  std::optional<std::int64_t> share;
  if (parent.token_budget) {
    const std::int64_t spent = total_spend(sessions_of(transaction.ledger(), parent.id)).tokens;
    share = std::max<std::int64_t>((*parent.token_budget - spent) / (std::ssize(split.parts) + 1), 1);
    if (!split.parts.empty()) parent.token_budget = spent + *share;
  }
  int number = 0;
  for (Part& part : split.parts) {
    Task task = task_for(part, parent);
    task.seed_key = part_key(parent, fmt::format("{}:{}", pass.id, ++number));
    task.token_budget = share;
    task.depends_on = prerequisites;
    for (const int earlier : part.after) task.depends_on.push_back(split.parts.at(earlier - 1).id);
    if (parent.status == Status::ready) task.move_to(Phase::queued);
    tidy_ticket(task);
    add_task(transaction, task);
    for (const ContextEntry& entry : context_of(transaction.ledger(), parent.id))
      attach_context(transaction, task.id, entry, context_body(transaction.ledger(), entry.hash));
    parent.depends_on.push_back(part.id = task.id);
  }
  pass.state = PassState::done;
  pass.answer = {json::encode(split)};
}

}  // namespace drudge
