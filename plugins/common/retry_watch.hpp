// Follows a CLI that retries a refused request without saying how long it will wait, which can be hours.
#pragma once

#include <chrono>

#include "common/events.hpp"

namespace drudge::common {

class RetryWatch {
 public:
  void configure(sdk::View request) {
    limit_ = std::chrono::seconds{request["options"]["retry_seconds"].integer()};
  }

  void refused(Refusal refusal) {
    pending_ = std::move(refusal);
    since_ = Clock::now();
  }
  // The agent has got further.
  void clear() { pending_.reset(); }
  const std::optional<Refusal>& pending() const { return pending_; }

  // Asks drudge to end the agent once it has waited too long.
  void check(sdk::Call& call) {
    const auto waited = std::chrono::floor<std::chrono::seconds>(Clock::now() - since_);
    if (!pending_ || pending_->stop || limit_.count() <= 0 || waited < limit_) return;
    pending_->stop = true;
    emit(call, *pending_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::chrono::seconds limit_{};
  std::optional<Refusal> pending_;
  Clock::time_point since_;
};

}  // namespace drudge::common
