// Keeps an agent that runs drudge from within its Session away from what judges its work.
#pragma once

#include "session/liveness.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"

namespace drudge {

inline void refuse_agents(std::string_view action) {
  if (variable(session_variable))
    throw Conflict{fmt::format("an agent cannot {}", action),
                   Hint{"a person does that, from outside the session"}};
}

}  // namespace drudge
