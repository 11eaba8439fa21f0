#include "commands/contest_view.hpp"

#include "commands/task_view.hpp"
#include "ledger/contests.hpp"

namespace drudge {

std::vector<CandidateView> view_candidates(Context& context, const TaskId& task) {
  std::vector<CandidateView> views;
  for (const Task& candidate : candidates_of(context.ledger(), task)) {
    const TaskView view = view_task(context, candidate.id);
    views.push_back({view.id, view.agent, view.model, view.status, view.phase, view.branch,
                     view.status == Status::done, view.reason, view.cost_usd});
  }
  return views;
}

void render_candidates(Page& page, const std::vector<CandidateView>& candidates) {
  if (candidates.empty()) return;
  std::vector<Row> rows;
  rows.reserve(candidates.size());
  for (const CandidateView& candidate : candidates) {
    rows.push_back({{candidate.task_id.text, candidate.chosen ? Tone::strong : Tone::plain},
                    state_cell(candidate.status, candidate.phase),
                    first_line(candidate.standing)});
  }
  page.line("");
  page.table({"CANDIDATE", "STATE", "STANDING"}, rows);
}

}  // namespace drudge
