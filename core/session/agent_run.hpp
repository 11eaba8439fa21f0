// Runs the agent under its limits. Its raw output goes to disk, and through its harness once.
#pragma once

#include "session/allowance.hpp"
#include "session/gateway.hpp"
#include "session/harness_process.hpp"

namespace drudge {

AgentRequest agent_request(const Plan& plan, std::string prompt, Environment env);

// Ends every process of the tree before it returns.
Ending run_agent(const Plan& plan, const AgentRequest& request, Gateway& gateway,
                 const RunDirectory& directory, Journal& journal, Allowance& allowance,
                 HarnessProcess& harness);

}  // namespace drudge
