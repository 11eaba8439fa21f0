// The edits that a project has made to its prompt templates. They are only ever added to.
#pragma once

#include "ledger/ledger.hpp"
#include "model/ids.hpp"

namespace drudge {

struct PromptEdit {
  ProjectId project_id = 0;
  std::string name;
  // From 1 within its template.
  int number = 0;
  // Empty for a return to the built-in text, whatever a later drudge makes that.
  std::string text;
  std::string actor;
  std::string note;
  Instant created;
};
BOOST_DESCRIBE_STRUCT(PromptEdit, (), (project_id, name, number, text, actor, note, created))

// Oldest first.
std::vector<PromptEdit> prompt_edits(const Ledger& ledger, ProjectId project, std::string_view name);
std::optional<PromptEdit> last_prompt_edit(const Ledger& ledger, ProjectId project, std::string_view name);
// Gives the edit its number and its time.
void add_prompt_edit(Transaction& transaction, PromptEdit& edit);
// How many of the project's Sessions ran with this version.
std::int64_t sessions_with_prompt(const Ledger& ledger, ProjectId project, std::string_view version);

}  // namespace drudge
