// A stream's place in the ledger's log, or in a Task's Sessions. What lies ahead of it stays on disk.
#pragma once

#include <memory>

#include "http/message.hpp"
#include "ledger/ledger.hpp"

namespace drudge::http {

class Cursor {
 public:
  virtual ~Cursor() = default;

  // As an event's id, from which a client can go on.
  virtual std::string position() const = 0;
  // Moves past the next few events, and returns their frames; empty at the end.
  virtual std::string advance() = 0;
  // Until it is told so, it may work from what it has read of the ledger.
  virtual void ledger_has_changed() = 0;
  // The run directory whose events it waits for, if any.
  virtual fs::path directory() const { return {}; }
};

// Null when the request does not ask to follow `events` or `task runlog`. Throws Invalid and NotFound.
std::unique_ptr<Cursor> cursor_for(const Ledger& ledger, const Request& request);

}  // namespace drudge::http
