#include "ledger/reports.hpp"

#include <array>

#include "ledger/rows.hpp"

namespace drudge {
namespace {

// Only a Session knows whether its cost is an estimate.
constexpr std::string_view spending = R"sql(
WITH spending AS (
  SELECT usage.*, date(usage.created / 1000, 'unixepoch', 'localtime') AS day,
         projects.name AS project, tasks.title,
         usage.cost_usd != 0 AND ifnull(
           (SELECT max(value ->> 'cost_estimated') FROM json_each(sessions.by_model)
            WHERE iif(key = '', sessions.model, key) = usage.model),
           ifnull(sessions.cost_estimated, 0)) AS estimated
  FROM usage LEFT JOIN projects ON projects.id = usage.project_id
       LEFT JOIN sessions ON sessions.id = usage.session_id LEFT JOIN tasks ON tasks.id = sessions.task_id
)
SELECT sum(tokens), sum(cost_usd), max(estimated), sum(unpriced_tokens))sql";

// A correction may take back all that was counted for a model.
constexpr std::string_view is_not_nothing = "HAVING sum(tokens) != 0 OR sum(cost_usd) != 0";

constexpr std::string_view histories = R"sql(
WITH work AS (
  SELECT ifnull(candidate_of, task_id) AS task_id, min(started_at) AS started_at,
         ifnull(max(sessions.serial) FILTER (WHERE candidate_of IS NULL OR status = 'DONE'), max(sessions.serial)) AS last,
         ifnull(min(sessions.serial) FILTER (WHERE candidate_of IS NULL OR status = 'DONE'), min(sessions.serial)) AS first,
         count(*) FILTER (WHERE outcome != 'never_got_going' AND (candidate_of IS NULL OR status = 'DONE')) AS goes
  FROM sessions JOIN tasks ON tasks.id = task_id
  WHERE sessions.kind IN ('implement', 'fix', 'conflict', 'feedback') GROUP BY 1
), spent AS (
  SELECT ifnull(candidate_of, task_id) AS task_id, sum(cost_usd) AS cost_usd, max(cost_estimated) AS cost_estimated,
         sum(unpriced_tokens) AS unpriced_tokens
  FROM sessions JOIN tasks ON tasks.id = task_id GROUP BY 1
), histories AS (
  SELECT tasks.id AS task_id, project_id, status, tasks.phase IS 'merged' AS merged, work.started_at,
         max(goes - 1, 0) AS retries,
         ifnull((SELECT max(created) FROM events
                 WHERE events.task_id = tasks.id AND type = 'task.done' AND status = 'DONE'), updated_at) AS created,
         spent.cost_usd, spent.cost_estimated, spent.unpriced_tokens,
         last.harness, (SELECT prompt_version FROM sessions WHERE serial = work.first) AS prompt_version,
         ifnull((SELECT nullif(key, '') FROM json_each(last.by_model)
                 ORDER BY value ->> 'cost_usd' DESC, value ->> 'tokens' DESC), last.model) AS model
  FROM work JOIN spent USING (task_id) JOIN tasks ON tasks.id = work.task_id
       JOIN sessions AS last ON last.serial = work.last
)
SELECT status, merged, harness, model, prompt_version, started_at, created, retries, cost_usd, cost_estimated,
       unpriced_tokens
FROM histories)sql";

rows::Where where(const ReportFilter& filter) {
  rows::Where conditions;
  conditions.add_if("project_id = ?", filter.project);
  conditions.add_if("created >= ?", filter.from);
  conditions.add_if("created < ?", filter.to);
  conditions.add_if("harness = ? COLLATE NOCASE", filter.harness);
  conditions.add_if("model = ? COLLATE NOCASE", filter.model);
  conditions.add_if("task_id = ? COLLATE NOCASE", filter.task);
  return conditions;
}

}  // namespace

std::vector<SpendGroup> spend_by(const Ledger& ledger, Grouping grouping, const ReportFilter& filter) {
  constexpr std::array names{"NULL", "project", "harness", "nullif(model, '')", "day"};
  return rows::read_rows<SpendGroup>(where(filter).prepare(
      ledger,
      fmt::format("{}, {} AS name FROM spending", spending, names.at(static_cast<std::size_t>(grouping))),
      fmt::format("GROUP BY name {} ORDER BY {} name", is_not_nothing,
                  grouping == Grouping::day ? "" : "sum(cost_usd) DESC,")));
}

Spend spend_in(const Ledger& ledger, const ReportFilter& filter) {
  const std::vector<SpendGroup> all = spend_by(ledger, Grouping::none, filter);
  return all.empty() ? Spend{} : Spend{all.front()};
}

std::vector<SpendLine> spend_lines(const Ledger& ledger, const ReportFilter& filter) {
  return rows::read_rows<SpendLine>(where(filter).prepare(
      ledger,
      fmt::format("{}, day, project, task_id, title, session_id, harness, model FROM spending", spending),
      fmt::format("GROUP BY day, session_id, model {} ORDER BY day, min(created), length(task_id), task_id, "
                  "session_id, model",
                  is_not_nothing)));
}

std::vector<TaskHistory> task_histories(const Ledger& ledger, const ReportFilter& filter) {
  return rows::read_rows<TaskHistory>(where(filter).prepare(ledger, histories, ""));
}

}  // namespace drudge
