#include "commands/reserved.hpp"

#include <algorithm>

#include "commands/rights.hpp"
#include "ledger/changes.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/shipping.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/forge/triage.hpp"

namespace drudge {
namespace {

bool merges_by_itself(const Site& site, const Task& task) {
  if (changes_of(site.ledger, task.id).empty()) return false;
  return project_of(site, task).settings.merge.policy == MergePolicy::auto_ ||
         std::ranges::any_of(pulls_of(site.ledger, task.id), &PullLink::auto_merge);
}

}  // namespace

void check_reserved(Context& context, const std::string& command, const TaskId& id) {
  const Caller& caller = context.caller();
  if (has_right(caller, Right::accept) || command == "task abort") return;
  const Task task = get_task(context.ledger(), id);
  const auto refuse = [&](std::string_view which) {
    require_right(caller, Right::accept, fmt::format("run {} on {}, which {}", command, id, which));
  };
  if (release_run_of(context.ledger(), id)) refuse("is a release");
  if (is_screened_out(task)) refuse("the risk screen holds for a person");
  // New terms, or a milder reviewer, would lift an objection.
  static const Strings reviewing{"task edit", "task judge", "task audit", "task handback"};
  if (contains(reviewing, command) && merges_by_itself(context.site(), task))
    refuse("merges by itself once nothing objects");
}

void check_reserved(Context& context, const Spec& spec, const json::Object& given) {
  const bool names_tasks = (spec.name.starts_with("task ") && spec.name != "task add") ||
                           spec.name.starts_with("context ") || spec.name == "session start";
  if (!names_tasks || spec.effects == Effects::reads) return;
  for (const char* key : {"id", "ids"}) {
    const json::Value* named = given.if_contains(key);
    if (named == nullptr) continue;
    for (const json::Value& name : named->is_array() ? named->get_array() : json::Array(1, *named)) {
      // The handler refuses what is not text.
      if (name.is_string())
        check_reserved(context, spec.name, context.task_id(std::string{name.get_string()}));
    }
  }
}

}  // namespace drudge
