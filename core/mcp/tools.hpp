// Commands as the tools of the Model Context Protocol.
#pragma once

#include "commands/command.hpp"

namespace drudge::mcp {

struct Toolbox {
  Commands commands;
  Caller caller;
  // Whether a call may name its project.
  bool takes_project = false;
  // What the host tells its model about these tools.
  std::string instructions;

  json::Array describe() const;
  // Null when there is no such tool.
  const Command* find(std::string_view tool) const;
  // The result, with secrets masked. A refusal is a result too, so that the model reads it.
  json::Object call(const Command& command, json::Object arguments,
                    const std::function<void(const std::string&)>& progress) const;
};

// The result of a call that was refused or failed.
json::Object failed_call(const std::exception& failure);

}  // namespace drudge::mcp
