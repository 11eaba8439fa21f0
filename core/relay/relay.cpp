// drudge-relay: drudge's one program inside a sandbox. It is static, so it needs nothing from the image.
//
//   run [--leftovers end] [--proxy SOCKET [--forward HOST:PORT]...] -- COMMAND...
//                     runs the command, and carries loopback connections to the proxy's socket meanwhile
//   find PROGRAM...   prints each program that is not on PATH
//   idle              is a container's first process
//   end               ends every other process but the first
//   dial, answer      are the two ends of a link to another machine; see ends.hpp
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "relay/ends.hpp"

namespace drudge::relay {
namespace {

// Returns -1 on failure.
int listen_on_loopback(int family, std::uint16_t port) {
  const sockaddr_in four{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const sockaddr_in6 six{AF_INET6, htons(port), 0, in6addr_loopback};
  const int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (fd < 0) return fd;
  const int yes = 1;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  const int bound = family == AF_INET ? bind(fd, reinterpret_cast<const sockaddr*>(&four), sizeof four)
                                      : bind(fd, reinterpret_cast<const sockaddr*>(&six), sizeof six);
  return bound == 0 && listen(fd, SOMAXCONN) == 0 ? fd : -1;
}

void announce_proxy(int listener) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  if (getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size) != 0) die("listen on loopback");
  const std::string url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  for (const char* name : {"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"})
    setenv(name, url.c_str(), 1);
  for (const char* name : {"NO_PROXY", "no_proxy"}) setenv(name, "localhost,127.0.0.1,::1", 1);
  // Without this, Node's own fetch ignores the others.
  setenv("NODE_USE_ENV_PROXY", "1", 1);
}

bool send_all(int to, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(to, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

void copy(int from, int to) {
  std::array<char, 16384> buffer{};
  for (ssize_t size = 0; (size = read(from, buffer.data(), buffer.size())) > 0;) {
    if (!send_all(to, {buffer.data(), static_cast<std::size_t>(size)})) break;
  }
  shutdown(to, SHUT_WR);
}

bool open_tunnel(int proxy, const std::string& target) {
  if (!send_all(proxy, "CONNECT " + target + " HTTP/1.1\r\n\r\n")) return false;
  std::string head;
  for (char letter = 0; !head.ends_with("\r\n\r\n"); head += letter) {
    if (read(proxy, &letter, 1) != 1) return false;
  }
  return head.starts_with("HTTP/1.1 200");
}

// In a process of its own. With no `target`, the client itself speaks to the proxy.
void carry(int client, const std::string& socket_path, const std::string& target) {
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(standard);
  // A socket's address is too short for a whole path.
  const std::size_t slash = socket_path.rfind('/');
  sockaddr_un address{AF_UNIX};
  socket_path.copy(address.sun_path, sizeof address.sun_path - 1, slash + 1);
  const int proxy = socket(AF_UNIX, SOCK_STREAM, 0);
  if (proxy < 0 || chdir(socket_path.substr(0, slash).c_str()) != 0 ||
      connect(proxy, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      (!target.empty() && !open_tunnel(proxy, target))) {
    return;
  }
  fork() == 0 ? copy(client, proxy) : copy(proxy, client);
}

struct Run {
  std::string socket_path;
  std::vector<std::string> forwards;
  bool ends_leftovers = false;
  Words command;
};

int attend(const Run& run) {
  // Whoever ends the command signals it too, and the model must stay in reach while it saves its work.
  std::vector<pollfd> watched{{block_signals({SIGCHLD, SIGTERM}), POLLIN},
                              {run.socket_path.empty() ? -1 : listen_on_loopback(AF_INET, 0), POLLIN}};
  std::vector<std::string> targets(2);
  if (!run.socket_path.empty()) announce_proxy(watched[1].fd);
  for (const std::string& target : run.forwards) {
    const auto port = static_cast<std::uint16_t>(std::strtol(&target[target.rfind(':') + 1], nullptr, 10));
    for (const int family : {AF_INET, AF_INET6}) {
      watched.push_back({listen_on_loopback(family, port), POLLIN});
      if (watched.back().fd < 0 && family == AF_INET) die("offer " + target);
      targets.push_back(target);
    }
  }
  if (run.ends_leftovers) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_DUMPABLE, 0);
  }
  const pid_t child = fork();
  if (child < 0) die("start a process");
  if (child == 0) {
    block_signals({});
    become(run.command);
  }
  while (poll(watched.data(), watched.size(), -1) >= 0 || errno == EINTR) {
    if (signalfd_siginfo info{}; watched[0].revents != 0 && read(watched[0].fd, &info, sizeof info) < 0)
      break;
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == child) return exit_code_of(status);
    }
    for (std::size_t i = 1; i < watched.size(); ++i) {
      const int client = watched[i].revents != 0 ? accept(watched[i].fd, nullptr, nullptr) : -1;
      if (client < 0) continue;
      if (fork() == 0) {
        for (const pollfd& listener : watched) close(listener.fd);
        block_signals({});
        carry(client, run.socket_path, targets[i]);
        _exit(0);
      }
      close(client);
    }
  }
  die("wait for the command");
}

// Podman may drop the output of a command that ends with input unread. Two-way input has no end to wait for.
void drain_input() {
  constexpr int quiet_milliseconds = 200;
  std::array<char, 16384> buffer{};
  pollfd input{STDIN_FILENO, POLLIN, 0};
  while (poll(&input, 1, quiet_milliseconds) > 0 && read(input.fd, buffer.data(), buffer.size()) > 0) {
  }
}

int run(Words words) {
  Run run;
  for (; words.size() > 2 && words[0] != std::string_view{"--"}; words = words.subspan(2)) {
    const std::string_view flag = words[0];
    if (flag == "--proxy") run.socket_path = words[1];
    if (flag == "--forward") run.forwards.emplace_back(words[1]);
    if (flag == "--leftovers") run.ends_leftovers = true;
  }
  run.command = words.subspan(1);
  unpack_variables();
  const bool is_typed = isatty(STDIN_FILENO) == 1;
  if (is_typed && run.socket_path.empty() && !run.ends_leftovers) become(run.command);
  const int code = attend(run);
  if (run.ends_leftovers) end_descendants();
  if (!is_typed) drain_input();
  return code;
}

bool is_runnable(const std::string& name) {
  if (name.find('/') != std::string::npos) return access(name.c_str(), X_OK) == 0;
  for (std::string rest = search_path() + ":"; !rest.empty(); rest.erase(0, rest.find(':') + 1)) {
    if (access(rest.substr(0, rest.find(':')).append("/").append(name).c_str(), X_OK) == 0) return true;
  }
  return false;
}

int find(Words programs) {
  for (const char* name : programs) {
    if (!is_runnable(name)) std::puts(name);
  }
  return 0;
}

int idle() {
  // So that nothing inside can take over the one process that `end` spares.
  prctl(PR_SET_DUMPABLE, 0);
  const int signals = block_signals({SIGCHLD, SIGTERM});
  for (signalfd_siginfo info{}; read(signals, &info, sizeof info) > 0;) {
    // Only a signal from outside has no sender.
    if (info.ssi_signo == SIGTERM && info.ssi_pid == 0) break;
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
  return 0;
}

int end() {
  constexpr int polite_turns = 400;
  for (int turn = 0; turn < 2 * polite_turns; ++turn, poll(nullptr, 0, 5)) {
    if (kill(-1, turn == 0 ? SIGTERM : turn < polite_turns ? 0 : SIGKILL) != 0) return 0;
  }
  return 1;
}

// Outside a container, `end` would reach every process of the user.
bool is_first_process_idle() {
  std::array<char, 4096> line{};
  const ssize_t size = read(open("/proc/1/cmdline", O_RDONLY | O_CLOEXEC), line.data(), line.size());
  using namespace std::string_view_literals;
  return size > 0 &&
         std::string_view{line.data(), static_cast<std::size_t>(size)}.ends_with("relay\0idle\0"sv);
}

}  // namespace
}  // namespace drudge::relay

int main(int count, char** values) {
  using namespace drudge::relay;
  const std::string_view role = count > 1 ? values[1] : "";
  if (role == "run" && count > 3) return run({values + 2, values + count});
  if (role == "find") return find({values + 2, values + count});
  if (role == "dial" && count > 3) return dial({values + 2, values + count});
  if (role == "answer") return answer();
  if (role == "idle") return idle();
  if (role == "end" && is_first_process_idle()) return end();
  std::fputs("only drudge itself runs this program, inside a sandbox\n", stderr);
  return own_failure;
}
