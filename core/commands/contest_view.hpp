// A Task's candidates as commands show them.
#pragma once

#include "commands/context.hpp"

namespace drudge {

struct CandidateView {
  TaskId task_id;
  std::string agent;
  std::string model;
  Status status{};
  std::optional<Phase> phase;
  std::optional<std::string> branch;
  bool chosen = false;
  // How it has fared, in words.
  std::string standing;
  Money cost_usd;
};
BOOST_DESCRIBE_STRUCT(CandidateView, (),
                      (task_id, agent, model, status, phase, branch, chosen, standing, cost_usd))

std::vector<CandidateView> view_candidates(Context& context, const TaskId& task);
void render_candidates(Page& page, const std::vector<CandidateView>& candidates);

}  // namespace drudge
