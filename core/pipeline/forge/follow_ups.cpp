#include "pipeline/forge/follow_ups.hpp"

#include "forge/effects.hpp"
#include "ledger/events.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/tasks.hpp"
#include "model/forge_text.hpp"
#include "pipeline/forge/intake.hpp"
#include "util/json_codec.hpp"
#include "util/log.hpp"

namespace drudge {

void file_follow_ups(Round& round, const TaskId& origin) {
  Ledger& ledger = round.site.ledger;
  const auto shown = display_of(ledger, origin);
  for (const TaskId& id : shown ? unfiled_follow_ups(ledger, origin) : std::vector<TaskId>{}) {
    Connection& forge = round.forges.to(shown->repository);
    const Task task = get_task(ledger, id);
    const auto source = issue_of(ledger, origin);
    const std::string key = "issue:" + task.seed_key;
    const std::string words = marker_for(ledger, key);
    const std::string link = "Follow-up of " + (source ? source->url : pulls_of(ledger, origin).back().url);
    const auto send = [&] {
      return json::encode(forge.api().create_issue(
          clip(defused(task.title), longest_pull_title),
          marked(fmt::format("{}\n\n{}", link, defused(task.description)), words, forge.longest_text())));
    };
    const auto ask = [&]() -> std::optional<std::string> {
      for (const forge::Item& issue : forge.api().own_issues()) {
        if (marker_in(issue.body) == words) return json::encode(issue);
      }
      return std::nullopt;
    };
    try {
      const auto issue = json::decode<forge::Item>(carry_out(ledger, key, {send, ask}));
      Transaction transaction{ledger};
      save_issue(transaction, {round.project.id, shown->repository, issue.number, issue.url, id, true, false,
                               true, issue.updated_at, hash_of(issue)});
      log_event(transaction, "issue.opened", origin, {{"url", issue.url}, {"follow_up", id.text}});
      transaction.commit();
    } catch (const ForgeFailure& failure) {
      // A repository may have no issues. The follow-up is a Task all the same.
      if (failure.is_general()) throw;
      return log(LogLevel::warn, fmt::format("cannot open an issue for {}: {}", id, failure.what()));
    }
  }
}

}  // namespace drudge
