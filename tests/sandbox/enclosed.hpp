// A World whose work runs in a sandbox, and a web server for it to reach or not.
#pragma once

#include <mutex>
#include <thread>

#include "support/world.hpp"

namespace drudge::testing {

// DRUDGE_TEST_BACKEND, which support/with_engine.sh sets; or else bwrap.
std::string backend_under_test();

class Enclosed : public World {
 public:
  // The agent is a shell script. It sees nothing of $SCRATCH, and `hold` waits until the test calls let_go.
  explicit Enclosed(const std::string& agent, const std::string& settings = "",
                    const std::string& backend = backend_under_test());
  Enclosed(const Enclosed&) = delete;
  Enclosed& operator=(const Enclosed&) = delete;
  // Removes its containers.
  ~Enclosed();

  fs::path users_home() const { return scratch() / "home"; }
  void give_agent(const std::string& script) const;
  void let_go(int slot = 1) const;
  // What the agent of the Task's Session has printed.
  std::string said(const std::string& task = "T-1", int session = 0) const;
  // A command of the container engine.
  std::string engine(const std::string& arguments) const;
  bool has_containers() const { return has_containers_; }

 private:
  bool has_containers_;
};

// Answers each request with its name.
class WebServer {
 public:
  // `address` is one of loopback's.
  WebServer(const std::string& address, const std::string& name);
  WebServer(const WebServer&) = delete;
  WebServer& operator=(const WebServer&) = delete;
  ~WebServer();

  // "127.0.0.2:40000"
  const std::string& host() const { return host_; }
  // The head of each.
  Strings requests() const;

 private:
  Fd listener_;
  std::string host_;
  mutable std::mutex mutex_;
  Strings requests_;
  std::thread thread_;
};

}  // namespace drudge::testing
