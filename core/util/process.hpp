// Starting other programs. Each starts in a session of its own, so it has no terminal to wait on and is not
// reached by the user's Ctrl-C.
#pragma once

#include <sys/types.h>

#include <optional>

#include "util/environment.hpp"
#include "util/files.hpp"
#include "util/time.hpp"
#include "util/types.hpp"

namespace drudge {

struct Program {
  Strings argv;
  fs::path cwd;  // empty: this process's
  Environment env;
};
BOOST_DESCRIBE_STRUCT(Program, (), (argv, cwd, env))

// The executable that a shell with this PATH would run.
std::optional<fs::path> find_program(const std::string& name, const Environment& env);

// Stands for a descriptor of /dev/null.
constexpr int nowhere = -2;
// The child's descriptor N is a copy of `descriptors[N]`, and it gets no others.
// Throws OutsideFailure when the program cannot start.
pid_t spawn(const Program& program, const std::vector<int>& descriptors);
// Replaces this process.
[[noreturn]] void become(const Strings& argv);

// The exit code of a wait status: 128 + N for signal N.
int exit_code_of(int status);
int wait_for(pid_t child);

struct Finished {
  int exit_code = 0;
  std::string out;
  std::string err;

  bool ok() const { return exit_code == 0; }
};

// Runs a program to its end, which a child that it leaves behind does not delay.
// When the deadline passes, ends its process group and throws OutsideFailure.
Finished run_program(const Program& program, Deadline deadline, std::string_view input = {});

}  // namespace drudge
