// pueue, a queue for shell commands, with its daemon. DRUDGE_BENCH_PUEUE names the folder of its programs.
#pragma once

#include "bench/measure.hpp"

namespace drudge::testing {

// It ends with its World.
struct Pueue {
  explicit Pueue(World& world) {
    world.env["XDG_RUNTIME_DIR"] = world.scratch();
    daemon = spawn({{client + "d"}, world.cwd, world.env}, {nowhere, nowhere, nowhere});
    wait_until([&] { return run_program({{client, "status"}, world.cwd, world.env}, Deadline{5s}).ok(); });
  }

  std::string client = required("DRUDGE_BENCH_PUEUE") + "/pueue";
  pid_t daemon = 0;
};

}  // namespace drudge::testing
