#include "scheduler/fairness.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace drudge {

std::vector<Lane> share_out(std::vector<Lane> lanes, int free_drudgers) {
  std::ranges::sort(lanes, {}, [](const Lane& lane) {
    return std::tuple{lane.busy, lane.priority, lane.last_turn, lane.project};
  });
  std::vector<Lane> chosen;
  for (std::size_t i = 0; i < lanes.size() && std::cmp_less(i, free_drudgers); ++i) {
    // A lane that is far behind gets several turns first, which the next rounds give it one at a time.
    int owed = 0;
    for (std::size_t ahead = 0; ahead < i; ++ahead) owed += std::max(1, lanes[i].busy - lanes[ahead].busy);
    if (owed < free_drudgers && !lanes[i].next.empty()) chosen.push_back(lanes[i]);
  }
  return chosen;
}

}  // namespace drudge
