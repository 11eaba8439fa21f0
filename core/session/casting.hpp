// Which harness and model a Task's next agent gets. It reads the ledger and the settings, and loads no
// plugin.
#pragma once

#include "config/settings.hpp"
#include "ledger/ledger.hpp"
#include "model/latch.hpp"
#include "model/pass.hpp"
#include "model/task.hpp"

namespace drudge {

struct Casting {
  std::string harness;
  // Empty for the harness's own.
  std::string model;
  // Set when every harness that the Task may use is refused: the latch that opens first.
  std::optional<Latch> latch;
};

// The Task's own choices win over routing, and routing over agent.harness. Of that harness and
// agent.fallback, the one that has the Task's conversation comes first, and one in `latches` is passed over.
Casting cast(const Ledger& ledger, const Settings& settings, const Task& task,
             const std::vector<Latch>& latches);

// The same, unless the pass names a harness or a model, for which nothing stands in.
Casting cast_pass(const Ledger& ledger, const Settings& settings, const Task& task,
                  const PassRequest& request, const std::vector<Latch>& latches);

std::vector<Latch> closed_latches(const Ledger& ledger, Instant time);

// `agents.NAME.ladder`. Throws Invalid when it is no list of models.
Strings ladder_of(const Settings& settings, const std::string& harness);

}  // namespace drudge
