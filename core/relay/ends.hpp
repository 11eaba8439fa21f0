// The two ends of a link, over which one command runs on another machine.
#pragma once

#include "relay/system.hpp"

namespace drudge::relay {

// The host's end, which behaves as the command itself would:
//
//   dial --dropped FILE --cwd FOLDER [--MIRROR HERE THERE]... --carrier COUNT WORD... -- COMMAND...
//
// The carrier is the command that runs `answer` on the other machine. A MIRROR is a name in mirror.hpp.
// SIGTERM, SIGTSTP and SIGCONT are passed on. If the stream drops, FILE is made.
int dial(Words words);

// The other end. It ends whatever an earlier link left running, and when its own stream drops it ends the
// command.
int answer();

}  // namespace drudge::relay
