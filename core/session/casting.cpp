#include "session/casting.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/latches.hpp"
#include "ledger/profiles.hpp"
#include "ledger/sessions.hpp"
#include "model/routing.hpp"
#include "session/briefing.hpp"
#include "session/prompt.hpp"
#include "session/templates.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

template <class T>
T option_of(const Settings& settings, const std::string& harness, const std::string& name) {
  const auto table = settings.agents.find(harness);
  if (table == settings.agents.end() || !table->second.contains(name)) return {};
  const json::Value given = json::from(table->second.at(name));
  const std::string key = fmt::format("agents.{}.{}", harness, name);
  T value;
  try {
    json::Reader{given, json::UnknownKeys::refuse, key}.read(value);
  } catch (const json::BadValue& error) {
    settings.refuse(key, error.what());
  }
  return value;
}

Casting first_choice(const Ledger& ledger, const Settings& settings, const Task& task) {
  Target routed;
  if (settings.agent.routing) {
    const Project project{{task.project_id.value_or(0)}, settings};
    const std::string prompt =
        build_prompt({find_template(ledger, project, writing_template).text, task, settings,
                      changes_of(ledger, task.id), brief_agent(ledger, task, settings.limits)});
    routed = recommend(weigh_targets({task.kind, std::ssize(prompt), settings.routing.allow_paid},
                                     list_profiles(ledger), settings.routing.targets, now()))
                 .value_or(Target{});
  }
  if (routed.harness.empty()) routed.harness = settings.agent.harness;
  // A model's name means something only to the harness that it was declared with.
  if (!task.agent.empty() && task.agent != routed.harness) routed.model.clear();
  return {task.agent.empty() ? routed.harness : task.agent, task.model.empty() ? routed.model : task.model};
}

// One rung up for each failure of the agent or of a check of its work.
void climb(const Ledger& ledger, const Settings& settings, const Task& task, Casting& casting) {
  const Strings ladder = ladder_of(settings, casting.harness);
  if (ladder.empty()) return;
  const auto failures = std::ranges::count_if(sessions_of(ledger, task.id), [](const Session& session) {
    return session.outcome == Outcome::failed && session.subject != Subject::base && !session.is_read_only();
  });
  if (failures == 0) return;
  const auto first = std::ranges::find(
      ladder,
      casting.model.empty() ? option_of<std::string>(settings, casting.harness, "model") : casting.model);
  const auto rung = (first == ladder.end() ? -1 : first - ladder.begin()) + failures;
  casting.model = ladder[std::min(rung, std::ssize(ladder) - 1)];
}

}  // namespace

Casting cast(const Ledger& ledger, const Settings& settings, const Task& task,
             const std::vector<Latch>& latches) {
  const Casting preferred = first_choice(ledger, settings, task);
  Strings harnesses{preferred.harness};
  if (!task.candidate_of) std::ranges::copy(settings.agent.fallback, std::back_inserter(harnesses));
  if (task.conversation && contains(harnesses, task.conversation->harness))
    harnesses.insert(harnesses.begin(), task.conversation->harness);
  Casting casting{harnesses.front()};
  for (const std::string& harness : harnesses) {
    const auto latch = std::ranges::find(latches, harness, &Latch::harness);
    if (latch == latches.end()) {
      casting = {harness};
      break;
    }
    const auto rank = [](const Latch& one) { return std::pair{one.needs_person(), one.until}; };
    if (!casting.latch || rank(*latch) < rank(*casting.latch)) casting.latch = *latch;
  }
  if (casting.harness == preferred.harness) casting.model = preferred.model;
  if (casting.harness != preferred.harness || task.model.empty()) climb(ledger, settings, task, casting);
  return casting;
}

Casting cast_pass(const Ledger& ledger, const Settings& settings, const Task& task,
                  const PassRequest& request, const std::vector<Latch>& latches) {
  if (request.harness.empty() && request.model.empty()) return cast(ledger, settings, task, latches);
  Casting casting{request.harness.empty() ? first_choice(ledger, settings, task).harness : request.harness,
                  request.model};
  if (const auto latch = std::ranges::find(latches, casting.harness, &Latch::harness); latch != latches.end())
    casting.latch = *latch;
  return casting;
}

std::vector<Latch> closed_latches(const Ledger& ledger, Instant time) {
  std::vector<Latch> latches = list_latches(ledger);
  std::erase_if(latches, [&](const Latch& latch) { return !latch.holds(time); });
  return latches;
}

Strings ladder_of(const Settings& settings, const std::string& harness) {
  return option_of<Strings>(settings, harness, "ladder");
}

}  // namespace drudge
