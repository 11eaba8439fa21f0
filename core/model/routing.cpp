#include "model/routing.hpp"

#include <algorithm>

namespace drudge {
namespace {

constexpr std::int64_t heavy_from = 32000;

WeighedTarget weigh(const Workload& work, const Target& target) {
  WeighedTarget candidate{target};
  if (std::ranges::count(target.kinds, work.kind) == 0)
    candidate.reasons.push_back(fmt::format("does not handle the kind {}", name_of(work.kind)));
  if (target.context_limit < work.context_bytes) {
    candidate.reasons.push_back(fmt::format("its context limit of {} bytes is below the {} required",
                                            target.context_limit, work.context_bytes));
  }
  if (target.cost != Cost::zero_incremental && !work.allow_paid)
    candidate.reasons.push_back(
        fmt::format("its cost is {}, and routing.allow_paid is off", name_of(target.cost)));
  return candidate;
}

}  // namespace

bool Workload::is_heavy() const {
  return kind == TaskKind::planning || kind == TaskKind::closure || context_bytes >= heavy_from;
}

std::vector<WeighedTarget> weigh_targets(const Workload& work, const std::vector<Profile>& profiles,
                                         const std::vector<Target>& targets, Instant time) {
  std::vector<WeighedTarget> candidates;
  for (const Profile& profile : profiles) {
    candidates.push_back(weigh(
        work, {profile, profile.context_limit >= heavy_from ? TargetClass::heavy : TargetClass::light}));
    if (profile.verified_until <= time)
      candidates.back().reasons.push_back("its declaration expired at " + iso(profile.verified_until));
  }
  if (!profiles.empty()) return candidates;
  for (const Target& target : targets) {
    candidates.push_back(weigh(work, target));
    if (work.is_heavy() && target.class_ != TargetClass::heavy)
      candidates.back().reasons.push_back(
          fmt::format("the work is heavy, and its class is {}", name_of(target.class_)));
  }
  return candidates;
}

std::optional<Target> recommend(const std::vector<WeighedTarget>& candidates) {
  const auto found =
      std::ranges::find_if(candidates, [](const WeighedTarget& each) { return each.reasons.empty(); });
  return found == candidates.end() ? std::nullopt : std::optional<Target>{*found};
}

}  // namespace drudge
