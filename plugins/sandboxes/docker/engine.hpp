// The client program of Docker or of Podman.
#pragma once

#include "common/sandboxing.hpp"

namespace drudge::docker {

class Engine {
 public:
  struct Facts {
    std::string version;
    // Those of memory, cpus and pids that it can limit here.
    common::Strings limits;
    bool is_rootless = false;
    // 0 when it does not say.
    double cpus = 0;
  };

  Engine(sdk::Call& call, sdk::View request);

  bool is_podman() const;
  common::Strings command(const common::Strings& arguments) const;
  common::Outcome run(const common::Strings& arguments) const;
  std::string must_run(const common::Strings& arguments, const std::string& action,
                       const std::string& hint = {}) const;
  // Fails when the engine does not answer.
  Facts ask() const;
  // What holds for most engines, for a dry run that asks none.
  Facts assume() const;

 private:
  void require_program() const;

  sdk::Call& call_;
  std::string program_;
  common::Strings arguments_;
};

}  // namespace drudge::docker
