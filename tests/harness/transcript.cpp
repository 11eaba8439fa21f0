#include "harness/transcript.hpp"

namespace drudge::testing {

Harness load_harness(const std::string& name, const Options& options) {
  const Plugin plugin = PluginPath{{DRUDGE_BUILD_DIR "/plugins"}}.load(PluginKind::agent, name);
  return Harness{{plugin.file(), name, checked_options(plugin, options, "agents." + name)}};
}

void Transcript::add(const std::vector<AgentEvent>& more) {
  for (AgentEvent event : more) {
    if (auto* usage = std::get_if<event::Usage>(&event)) *usage = with_cost(*usage, prices);
    digest.add(event);
    events.push_back(std::move(event));
  }
}

std::string Transcript::outcome() const {
  if (digest.claims_success(exit_code)) return "finished";
  if (digest.refusal) return name_of(digest.refusal->kind);
  return digest.result && digest.result->unknown_conversation ? "unknown_conversation" : "failed";
}

std::string Transcript::text() const {
  std::string all;
  for (const AgentEvent& event : events) all += encode_event(event) + "\n";
  return all;
}

}  // namespace drudge::testing
