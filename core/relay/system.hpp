// What the relay's roles share: failing, and starting and ending a command.
#pragma once

#include <array>
#include <initializer_list>
#include <span>
#include <string>

namespace drudge::relay {

// Of an argument list, so a null pointer follows the last.
using Words = std::span<char*>;

constexpr int own_failure = 125;
constexpr int not_runnable = 127;

// Prints "cannot <action> in the sandbox", with errno's reason.
[[noreturn]] void die(const std::string& action, int code = own_failure);

std::string search_path();
// Gives the command's variables their own names again.
void unpack_variables();
[[noreturn]] void become(Words command);

enum class Reading { waits, never_waits };
// Blocks these signals and no others, and returns a descriptor from which to read them.
int block_signals(std::initializer_list<int> signals, Reading reading = Reading::waits);
std::array<int, 2> new_pipe();
// The caller must be a subreaper.
void end_descendants();
int exit_code_of(int status);

}  // namespace drudge::relay
