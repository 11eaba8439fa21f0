// A sandbox's one way out: an HTTP proxy on a Unix socket, which reaches only the hosts that it is given.
#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "util/endpoint.hpp"
#include "util/environment.hpp"
#include "util/files.hpp"

namespace drudge {

// By these a machine names its own proxy.
inline const Strings proxy_variables{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
                                     "http_proxy", "https_proxy", "no_proxy"};

class Proxy {
 public:
  // It is told each refused host once, from any thread.
  using Refusals = std::function<void(const Endpoint&)>;

  // It goes through the proxy that `env` names, if any. At first it allows nothing.
  Proxy(const fs::path& socket, const Environment& env, Refusals refused);
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;
  // Ends every connection.
  ~Proxy();

  // Replaces the list, for connections to come.
  void allow(std::vector<Endpoint> hosts);

 private:
  class Server;
  void accept_all() const;

  std::shared_ptr<Server> server_;
  Fd listener_;
  std::thread acceptor_;
};

}  // namespace drudge
