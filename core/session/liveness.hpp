// How other processes see and reach a Session's supervisor. It lives exactly as long as it holds its lock, so
// a process id is never trusted.
#pragma once

#include "ledger/ledger.hpp"
#include "model/ids.hpp"

namespace drudge {

// Every process of a Session carries its id in this variable.
constexpr const char* session_variable = "DRUDGE_SESSION_ID";

// The launcher makes these before it records the Session, and hands them to the supervisor.
struct Lifelines {
  Lifelines(const Ledger& ledger, const SessionId& session);

  FileLock lock;
  // Becomes readable, and stays so, once the Session is to stop.
  Fd stop;
};

bool is_alive(const Ledger& ledger, const SessionId& session);
void ask_to_stop(const Ledger& ledger, const SessionId& session);
// Returns when the supervisor has ended its processes and gone.
void stop_and_wait(const Ledger& ledger, const SessionId& session);
void remove_lifelines(const Ledger& ledger, const SessionId& session);

// Kills what is left of a Session whose supervisor has gone. Throws Conflict if anything survives.
void end_strays(const SessionId& session);

}  // namespace drudge
