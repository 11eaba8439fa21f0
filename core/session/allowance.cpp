#include "session/allowance.hpp"

#include <array>
#include <cstring>

#include "util/time.hpp"

namespace drudge {
namespace {

// The agent stands still meanwhile, so this costs no money.
constexpr Duration patience = 3s;

constexpr Money unlimited{INT64_MAX};

// A pipe passes so few bytes whole.
using Grant = std::array<std::int64_t, 2>;

}  // namespace

Allowance::Allowance(std::optional<Money> first) : amount_{first.value_or(unlimited)} {
  for (const Fd* end : {&requests_.read, &requests_.write, &grants_.read, &grants_.write})
    end->make_nonblocking();
}

bool Allowance::covers(Money spent) {
  if (const auto bytes = grants_.read.read_some(); bytes && bytes->size() >= sizeof(Grant)) {
    Grant last{};
    std::memcpy(last.data(), bytes->data() + bytes->size() - sizeof last, sizeof last);
    amount_ = Money{last[0]};
    metered_ = Money{last[1]};
  }
  return spent < amount_;
}

bool Allowance::renew(Money spent) {
  requests_.write.write_some("\n");
  for (const Deadline deadline{patience}; !covers(spent);) {
    if (metered_ == spent || deadline.passed()) return false;
    grants_.read.wait_readable(deadline);
  }
  return true;
}

void Allowance::grant(std::optional<Money> allowance, Money metered) const {
  const Grant grant{allowance.value_or(unlimited).count, metered.count};
  grants_.write.write_some({reinterpret_cast<const char*>(grant.data()), sizeof grant});
}

}  // namespace drudge
