#include "relay/system.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "relay/protocol.hpp"

namespace drudge::relay {

[[noreturn]] void die(const std::string& action, int code) {
  std::fprintf(stderr, "cannot %s in the sandbox: %s\n", action.c_str(), std::strerror(errno));
  _exit(code);
}

std::string search_path() {
  const char* path = std::getenv("PATH");
  return path != nullptr ? path : "/usr/local/bin:/usr/bin:/bin";
}

void unpack_variables() {
  std::vector<std::string> packed;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view{*entry}.starts_with(inside_prefix)) packed.emplace_back(*entry);
  }
  for (const std::string& entry : packed) {
    const std::string name = entry.substr(0, entry.find('='));
    unsetenv(name.c_str());
    setenv(name.c_str() + inside_prefix.size(), entry.c_str() + name.size() + 1, 1);
  }
  if (const char* front = std::getenv(path_front)) setenv("PATH", (front + (":" + search_path())).c_str(), 1);
  unsetenv(path_front);
}

[[noreturn]] void become(Words command) {
  execvp(command[0], command.data());
  die(std::string{"run "} + command[0], not_runnable);
}

int block_signals(std::initializer_list<int> signals, Reading reading) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  sigprocmask(SIG_SETMASK, &set, nullptr);
  return signalfd(-1, &set, SFD_CLOEXEC | (reading == Reading::waits ? 0 : SFD_NONBLOCK));
}

std::array<int, 2> new_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) die("make a pipe");
  return ends;
}

// The children of each that dies become this process's own.
void end_descendants() {
  const std::string list = "/proc/self/task/" + std::to_string(getpid()) + "/children";
  for (; waitpid(-1, nullptr, WNOHANG) >= 0; poll(nullptr, 0, 1)) {
    std::array<char, 4096> text{};
    const int fd = open(list.c_str(), O_RDONLY | O_CLOEXEC);
    if (read(fd, text.data(), text.size() - 1) < 0) die("list the command's processes");
    close(fd);
    for (char* rest = text.data(); std::strchr(rest, ' ') != nullptr; ++rest)
      kill(static_cast<pid_t>(std::strtol(rest, &rest, 10)), SIGKILL);
  }
}

int exit_code_of(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

}  // namespace drudge::relay
