#include "model/contest.hpp"

#include "util/error.hpp"

namespace drudge {

std::vector<Player> read_players(const Strings& names) {
  constexpr std::size_t most_players = 8;
  const Hint hint{"name harnesses, each with a model if you like: --candidates one,other,other:MODEL"};
  if (names.size() < 2 || names.size() > most_players)
    throw Invalid{fmt::format("there can be 2 to {} candidates, not {}", most_players, names.size()), hint};
  std::vector<Player> players;
  for (const std::string& name : names) {
    const std::string_view text = trim(name);
    const std::size_t colon = text.find(':');
    players.push_back({std::string{text.substr(0, colon)},
                       colon == std::string::npos ? "" : std::string{text.substr(colon + 1)}});
    if (players.back().harness.empty())
      throw Invalid{fmt::format("the candidate \"{}\" names no harness", clip(name, 80)), hint};
  }
  return players;
}

Task played_by(Task task, const Player& player) {
  // A model's name means something only to the harness that it was given for.
  if (!player.model.empty() || player.harness != task.agent) task.model = player.model;
  task.agent = player.harness;
  task.conversation.reset();
  return task;
}

bool is_contending(const Task& candidate) {
  return candidate.status == Status::ready ||
         (candidate.status == Status::in_progress && candidate.phase != Phase::comparing);
}

bool follow_parent(Task& candidate, const Task& parent) {
  if (!candidate.is_open()) return false;
  const bool has_new_budget =
      std::exchange(candidate.token_budget, parent.token_budget) != parent.token_budget;
  if (parent.phase == Phase::comparing) return has_new_budget;
  if (parent.status != Status::blocked && parent.status != Status::ready) {
    candidate.move_to(Phase::aborted,
                      fmt::format("{} became {} without it; its work is kept", parent.id, parent.state()));
    return true;
  }
  if (!is_contending(candidate) || candidate.phase == Phase::taken) return has_new_budget;
  candidate.move_to(Phase::stopped, fmt::format("it goes on when {} is resumed", parent.id));
  return true;
}

std::string Standing::in_words() const {
  Strings findings;
  for (const auto& [count, noun] :
       {std::pair{blockers, "blocker"}, {majors, "major finding"}, {minors, "minor finding"}}) {
    if (count > 0) findings.push_back(count_of(count, noun));
  }
  Strings parts{is_unaudited     ? "its audit failed"
                : lacks_approval ? "the audit does not approve"
                                 : "the audit approves"};
  if (!findings.empty()) parts.back() += ", with " + join(findings, ", ");
  if (weakens_tests) parts.emplace_back("it weakens tests");
  parts.push_back(count_of(attempts, "attempt"));
  if (cost > 0) parts.push_back(format_money(Money{cost}));
  return join(parts, "; ");
}

}  // namespace drudge
