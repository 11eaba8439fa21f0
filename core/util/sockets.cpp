#include "util/sockets.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "util/error.hpp"
#include "util/text.hpp"

namespace drudge {
namespace {

bool is_local(const std::uint8_t* four) {
  return four[0] == 127 || four[0] == 0 || (four[0] == 169 && four[1] == 254);
}

bool is_local(const addrinfo& found) {
  if (found.ai_family == AF_INET)
    return is_local(reinterpret_cast<const std::uint8_t*>(
        &reinterpret_cast<const sockaddr_in*>(found.ai_addr)->sin_addr));
  const in6_addr& six = reinterpret_cast<const sockaddr_in6*>(found.ai_addr)->sin6_addr;
  return IN6_IS_ADDR_V4MAPPED(&six)
             ? is_local(&six.s6_addr[12])
             : IN6_IS_ADDR_LOOPBACK(&six) || IN6_IS_ADDR_UNSPECIFIED(&six) || IN6_IS_ADDR_LINKLOCAL(&six);
}

}  // namespace

Fd listen_at(const fs::path& path) {
  fs::remove(path);
  // An address holds 108 bytes, so the directory goes by its descriptor.
  const Fd directory = open_file(path.parent_path(), O_RDONLY | O_DIRECTORY);
  sockaddr_un address{AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", directory.get(), path.filename().string())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Fd listener{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  if (!listener || bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    throw_system_error("listen at " + path.string());
  }
  return listener;
}

Fd accept_from(const Fd& listener) {
  for (;; poll(nullptr, 0, 10)) {
    Fd client{accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)};
    if (client || errno == EINVAL) return client;
  }
}

Fd connect_to(const Endpoint& endpoint, Addresses addresses, Duration patience) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error =
          getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &first))
    throw OutsideFailure{fmt::format("cannot find {}: {}", endpoint.host, gai_strerror(error))};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner{first, freeaddrinfo};
  int problem = EACCES;
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    if (addresses == Addresses::remote && is_local(*found)) continue;
    Fd fd{socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    set_patience(fd, patience);
    if (fd && connect(fd.get(), found->ai_addr, found->ai_addrlen) == 0) return fd;
    problem = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  errno = problem;
  throw_system_error("connect to " + endpoint.text());
}

void set_patience(const Fd& socket, Duration patience) {
  const timeval time{patience.count() / 1000, patience.count() % 1000 * 1000};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket.get(), SOL_SOCKET, option, &time, sizeof time);
}

void pour(const Fd& from, const Fd& to) {
  // Left as it is, so that a quiet connection touches only its first page.
  std::array<char, 16 * KiB> buffer;
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(from.get(), buffer.data(), buffer.size()))) > 0;) {
    if (send(to.get(), buffer.data(), static_cast<std::size_t>(size), MSG_NOSIGNAL) != size) break;
  }
  shutdown(to.get(), SHUT_WR);
}

}  // namespace drudge
