#include "plugin/check/troubles.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdlib>
#include <thread>

#include "util/sockets.hpp"

namespace drudge::conformance {
namespace {

void answer(const Fd& client, int status) {
  client.read_some();
  client.write_some(fmt::format(
      "HTTP/1.1 {} No\r\nContent-Type: application/json\r\nContent-Length: 16\r\nConnection: close\r\n\r\n{}",
      status, R"({"message":"No"})"));
  // Closing with some of the request unread would reset the connection.
  while (!client.read_some().value_or("").empty()) {
  }
}

}  // namespace

std::string serve_status(int status) {
  static Fd listener;
  listener = Fd{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (!listener || bind(listener.get(), generic, size) != 0 ||
      getsockname(listener.get(), generic, &size) != 0 ||
      (status != 0 && listen(listener.get(), SOMAXCONN) != 0))
    throw_system_error("listen on loopback");
  if (status != 0) {
    std::thread{[status] {
      while (const Fd client = accept_from(listener)) answer(client, status);
    }}.detach();
  }
  for (const char* name : {"no_proxy", "NO_PROXY"}) setenv(name, "127.0.0.1", 1);
  return fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
}

void expect_trouble(const Trial& trial, std::string_view name, forge::TroubleKind kind,
                    const std::function<void()>& call) {
  trial.at(fmt::format("in {}", name));
  try {
    call();
  } catch (const ForgeFailure& failure) {
    expect(failure.trouble.kind == kind,
           fmt::format("its trouble is {}, and not {}: {}", name_of(failure.trouble.kind), name_of(kind),
                       failure.what()));
    return expect(!failure.trouble.message.empty(), "its trouble has no message");
  }
  throw Invalid{fmt::format("it gave a result, and not the trouble {}", name_of(kind))};
}

}  // namespace drudge::conformance
