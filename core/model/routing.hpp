// Which targets may take a Task. Eligibility is not authorization: nothing here starts work.
#pragma once

#include "model/target.hpp"

namespace drudge {

struct Workload {
  TaskKind kind{};
  std::int64_t context_bytes = 0;
  bool allow_paid = false;

  bool is_heavy() const;
};

struct WeighedTarget : Target {
  // Why it is not eligible.
  Strings reasons;
};

// The profiles in the order given or, when there is none, the targets.
std::vector<WeighedTarget> weigh_targets(const Workload& work, const std::vector<Profile>& profiles,
                                         const std::vector<Target>& targets, Instant time);
// The first that is eligible.
std::optional<Target> recommend(const std::vector<WeighedTarget>& candidates);

}  // namespace drudge
