#include "ledger/prompts.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {

std::vector<PromptEdit> prompt_edits(const Ledger& ledger, ProjectId project, std::string_view name) {
  return rows::select<PromptEdit>(ledger, "prompts WHERE project_id = ? AND name = ? ORDER BY number",
                                  project, name);
}

std::optional<PromptEdit> last_prompt_edit(const Ledger& ledger, ProjectId project, std::string_view name) {
  return rows::select_one<PromptEdit>(
      ledger, "prompts WHERE project_id = ? AND name = ? ORDER BY number DESC LIMIT 1", project, name);
}

void add_prompt_edit(Transaction& transaction, PromptEdit& edit) {
  edit.number =
      last_prompt_edit(transaction.ledger(), edit.project_id, edit.name).value_or(PromptEdit{}).number + 1;
  edit.created = transaction.time();
  rows::insert(transaction, "prompts", edit);
  log_event(
      transaction, "prompt.edited", std::nullopt,
      {{"project_id", edit.project_id}, {"name", edit.name}, {"number", edit.number}, {"actor", edit.actor}});
}

std::int64_t sessions_with_prompt(const Ledger& ledger, ProjectId project, std::string_view version) {
  return rows::number(ledger,
                      "SELECT count(*) FROM sessions CROSS JOIN tasks ON tasks.id = task_id "
                      "WHERE prompt_version = ? AND project_id = ?",
                      version, project);
}

}  // namespace drudge
