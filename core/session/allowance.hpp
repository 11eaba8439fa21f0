// The line between a supervisor's halves on which the inner one learns how much the agent may spend. It is
// made before they part.
#pragma once

#include "model/usage.hpp"
#include "util/files.hpp"

namespace drudge {

class Allowance {
 public:
  // Nothing for a Session under no ceiling.
  explicit Allowance(std::optional<Money> first);

  // The inner half's side. `covers` never waits, and `renew` gives up on a ledger that is busy.
  bool covers(Money spent);
  bool renew(Money spent);

  // The outer half's side.
  const Fd& requests() const { return requests_.read; }
  void grant(std::optional<Money> allowance, Money metered) const;

 private:
  Pipe requests_;
  Pipe grants_;
  Money amount_;
  // The cost that the last grant took into account.
  Money metered_;
};

}  // namespace drudge
