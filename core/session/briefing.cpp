#include "session/briefing.hpp"

#include <algorithm>

#include "ledger/checkpoints.hpp"
#include "ledger/contexts.hpp"
#include "session/prompt.hpp"

namespace drudge {
namespace {

Briefing gather(const Ledger& ledger, const TaskId& task, const ByteBudget& budget) {
  const Snapshot snapshot{ledger};
  Briefing briefing;
  if (const auto last = last_checkpoint(ledger, task))
    briefing.checkpoint = CheckpointNote{last->summary, last->evidence, last->next_step};
  return fit_context(std::move(briefing), context_of(ledger, task), now(), budget,
                     [&](const std::string& hash) { return context_body(ledger, hash); });
}

template <class TooSmall>
Briefing gather_within(const Ledger& ledger, const TaskId& task, std::int64_t max_bytes,
                       const std::function<std::size_t(const Briefing&)>& measure) {
  if (max_bytes < 1) throw Invalid{fmt::format("--max-bytes must be positive, not {}", max_bytes)};
  const auto most = static_cast<std::size_t>(max_bytes);
  Briefing briefing = gather(ledger, task, {most, measure});
  if (const std::size_t size = measure(briefing); size > most) {
    throw TooSmall{fmt::format("{} takes {} bytes without any context, which is over the budget of {}", task,
                               size, most),
                   Hint{fmt::format("raise --max-bytes to at least {}", size)}};
  }
  return briefing;
}

// The ticket's part of a packet is made once, however often the context changes.
auto packet_measure(const Task& task) {
  return [packet = make_packet(task, {})](const Briefing& briefing) mutable {
    packet.checkpoint = briefing.checkpoint;
    packet.context = briefing.context;
    return packet_bytes(packet);
  };
}

}  // namespace

Packed pack(const Ledger& ledger, const Task& task, std::int64_t max_bytes) {
  const Briefing briefing = gather_within<Conflict>(ledger, task.id, max_bytes, packet_measure(task));
  return {make_packet(task, briefing), briefing.omitted};
}

Packed expand(const Ledger& ledger, const Task& task, std::int64_t max_bytes) {
  auto packet_size = packet_measure(task);
  const Briefing briefing = gather_within<Invalid>(ledger, task.id, max_bytes, [&](const Briefing& tried) {
    return std::max(packet_size(tried), build_outside_prompt(task, tried).size());
  });
  return {make_packet(task, briefing), briefing.omitted, build_outside_prompt(task, briefing)};
}

Briefing brief_agent(const Ledger& ledger, const Task& task, const Limits& limits) {
  return gather(ledger, task.id,
                {limits.context_bytes == 0 ? SIZE_MAX : static_cast<std::size_t>(limits.context_bytes),
                 [](const Briefing& tried) { return fenced_context(tried.context).size(); }});
}

}  // namespace drudge
