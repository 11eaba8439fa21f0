// What the commands that make packets share.
#pragma once

#include "commands/define.hpp"
#include "model/packet.hpp"

namespace drudge {

struct Budgeted : OneTask {
  std::int64_t max_bytes = 12000;
};
BOOST_DESCRIBE_STRUCT(Budgeted, (OneTask), (max_bytes))

// The end of a lifetime that --ttl gives in seconds. Throws Invalid.
Instant expiry_after(Instant time, std::int64_t ttl);

void render_omitted(Page& page, const std::vector<Omission>& omitted);

}  // namespace drudge
