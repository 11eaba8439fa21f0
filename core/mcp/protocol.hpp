// The messages of the Model Context Protocol, which are JSON-RPC. Nothing here keeps state, so it serves both
// the revisions that start with `initialize` and those in which each request stands alone.
#pragma once

#include <variant>

#include "mcp/tools.hpp"

namespace drudge::mcp {

struct Request {
  json::Value id;
  // Of revision 2026-07-28 or later.
  bool stands_alone = false;

  json::Object answer(json::Object result) const;
};

struct ToolCall : Request {
  const Command* command = nullptr;
  json::Object arguments;
  // Null when the client wants no progress.
  json::Value progress_token;

  json::Object progress(int count, const std::string& message) const;
};

struct Cancellation {
  json::Value id;
};

// What a message asks for: nothing, this answer, a call, or the end of one.
using Step = std::variant<std::monostate, json::Object, ToolCall, Cancellation>;

Step read_message(const Toolbox& toolbox, std::string_view line);
// The answer to a line that cannot be read.
json::Object unreadable(const std::string& why);

}  // namespace drudge::mcp
