#include "model/packet.hpp"

#include <algorithm>

#include "util/json_codec.hpp"

namespace drudge {

Briefing fit_context(Briefing briefing, const std::vector<ContextEntry>& entries, Instant time,
                     const ByteBudget& budget,
                     const std::function<std::string(const std::string&)>& read_body) {
  // All of it may fit where a part would not, since a note of what is omitted takes room too.
  std::size_t live_bytes = 0;
  for (const ContextEntry& entry : entries) live_bytes += entry.has_expired(time) ? 0 : entry.bytes;
  if (live_bytes <= budget.most) {
    Briefing whole = briefing;
    for (const ContextEntry& entry : entries) {
      if (entry.has_expired(time)) {
        whole.omitted.push_back({entry.hash, entry.source, OmissionReason::expired});
      } else {
        whole.context.push_back({entry.hash, entry.source, read_body(entry.hash)});
      }
    }
    if (budget.measure(whole) <= budget.most) return whole;
  }

  // What has not been tried yet counts as omitted, so each step is measured as a final result.
  for (const ContextEntry& entry : entries) {
    briefing.omitted.push_back(
        {entry.hash, entry.source,
         entry.has_expired(time) ? OmissionReason::expired : OmissionReason::byte_budget});
  }
  std::size_t used = 0;
  for (const ContextEntry& entry : entries) {
    if (entry.has_expired(time) || entry.bytes > budget.most - used) continue;
    const auto place =
        briefing.omitted.erase(std::ranges::find(briefing.omitted, entry.hash, &Omission::hash));
    briefing.context.push_back({entry.hash, entry.source, read_body(entry.hash)});
    if (budget.measure(briefing) <= budget.most) {
      used += entry.bytes;
      continue;
    }
    briefing.context.pop_back();
    briefing.omitted.insert(place, {entry.hash, entry.source, OmissionReason::byte_budget});
  }
  return briefing;
}

Packet make_packet(const Task& task, const Briefing& briefing) {
  Outline outline = read_outline(task.description);
  return {.task_id = task.id,
          .title = task.title,
          .objective = task.objective,
          .acceptance = task.acceptance,
          .acceptance_criteria = task.acceptance_criteria,
          .description = task.description,
          .scope = task.scope,
          .status = task.status,
          .kind = task.kind,
          .priority = task.priority,
          .token_budget = task.token_budget,
          .tags = task.tags,
          .files = std::move(outline.files),
          .tests = std::move(outline.tests),
          .checkpoint = briefing.checkpoint,
          .context = briefing.context};
}

std::size_t packet_bytes(const Packet& packet) { return json::encode(packet).size(); }

}  // namespace drudge
