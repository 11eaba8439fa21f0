#include "model/session.hpp"

namespace drudge {

Spend total_spend(const Sessions& sessions) {
  Spend total;
  for (const Session& session : sessions) total = total + session;
  return total;
}

}  // namespace drudge
