#include "sandbox/enclosed.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>

#include "util/sockets.hpp"

namespace drudge::testing {

std::string backend_under_test() { return variable("DRUDGE_TEST_BACKEND").value_or("bwrap"); }

Enclosed::Enclosed(const std::string& agent, const std::string& settings, const std::string& backend)
    : World{"", settings}, has_containers_{backend == "docker" || backend == "podman"} {
  give_agent(agent);
  if (!backend.empty()) add_machine_settings(fmt::format("sandbox.backend = '{}'", backend));
  if (!has_containers_) return;
  // The engine has no bridge, so an open network is its own, which is the test's.
  add_machine_settings(fmt::format(
      "sandbox.image = 'localhost/drudge-test:1'\nsandboxes.{} = {{program = '{}', open_network = 'host', "
      "run_args = ['--cgroup-parent', '{}'], build_args = ['--network', 'host', '--cgroup-parent', "
      "'{}/build']}}",
      backend, variable("DRUDGE_TEST_ENGINE").value(), variable("DRUDGE_TEST_CGROUP").value(),
      variable("DRUDGE_TEST_CGROUP").value()));
}

Enclosed::~Enclosed() {
  if (!has_containers_) return;
  try {
    run_program({{"sh", "-c", R"("$0" ps -aq | xargs -r "$0" rm -f)", variable("DRUDGE_TEST_ENGINE").value()},
                 "/",
                 env},
                Deadline{1min});
  } catch (const std::exception& error) {
    WARN(error.what());
  }
}

void Enclosed::give_agent(const std::string& script) const {
  put(scratch() / "bin" / "agent",
      "#!/bin/sh\nset -e\nhold() { until [ -e .drudge/go ]; do sleep 0.05; done; rm .drudge/go; }\n" +
          script + "\n");
}

void Enclosed::let_go(int slot) const { write_file(workspace(slot) / ".drudge" / "go", ""); }

std::string Enclosed::said(const std::string& task, int session) const {
  return std::string{trim(run_file(session, "stream.jsonl", task))};
}

std::string Enclosed::engine(const std::string& arguments) const {
  return sh(variable("DRUDGE_TEST_ENGINE").value() + " " + arguments);
}

WebServer::WebServer(const std::string& address, const std::string& name)
    : listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  sockaddr_in place{AF_INET};
  socklen_t size = sizeof place;
  auto* generic = reinterpret_cast<sockaddr*>(&place);
  inet_pton(AF_INET, address.c_str(), &place.sin_addr);
  if (!listener_ || bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), SOMAXCONN) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0) {
    throw_system_error("listen on " + address);
  }
  host_ = fmt::format("{}:{}", address, ntohs(place.sin_port));
  thread_ = std::thread{[this, name] {
    while (const Fd client = accept_from(listener_)) {
      const std::lock_guard lock{mutex_};
      requests_.push_back(client.read_some().value_or(""));
      client.write_some(
          fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}\n", name.size() + 1, name));
    }
  }};
}

WebServer::~WebServer() {
  shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

Strings WebServer::requests() const {
  const std::lock_guard lock{mutex_};
  return requests_;
}

}  // namespace drudge::testing
