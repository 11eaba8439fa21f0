#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "relay/ends.hpp"
#include "relay/mirror.hpp"
#include "relay/protocol.hpp"

namespace drudge::relay {
namespace {

struct Call {
  struct Pair {
    Direction direction;
    std::string here;
    std::string there;
  };
  std::string dropped;
  std::string cwd;
  std::vector<Pair> mirrors;
  std::vector<char*> carrier;
  Words command;
};

Call read_call(Words words) {
  Call call;
  while (words.size() > 2 && words[0] != std::string_view{"--"}) {
    const std::string_view flag = std::string_view{words[0]}.substr(2);
    std::size_t values = 1;
    if (flag == "dropped") call.dropped = words[1];
    if (flag == "cwd") call.cwd = words[1];
    if (flag == "carrier") {
      values += std::min<std::size_t>(std::strtoul(words[1], nullptr, 10), words.size() - 2);
      call.carrier.assign(&words[2], &words[values] + 1);
    } else if (const auto direction = direction_named(flag)) {
      call.mirrors.push_back({*direction, words[1], words[++values]});
    }
    words = words.subspan(values + 1);
  }
  call.carrier.push_back(nullptr);
  call.command = words.subspan(words.empty() ? 0 : 1);
  return call;
}

// In a session of its own, so that it outlasts a signal to this group and can pass that on.
pid_t start_carrier(Words carrier, int in, int out) {
  const pid_t child = fork();
  if (child < 0) die("start a process");
  if (child != 0) return child;
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  block_signals({});
  dup2(in, STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  become(carrier);
}

void send_call(const Call& call, Link& link, Mirrors& mirrors) {
  for (const auto& [direction, here, there] : call.mirrors) {
    mirrors.add(here, direction.here, direction.there);
    link.send(Kind::mirror,
              std::string{static_cast<char>(direction.there), static_cast<char>(direction.here)} + there);
  }
  mirrors.send_changes(link);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view{*entry}.starts_with(inside_prefix)) link.send(Kind::variable, *entry);
  }
  std::string start = call.cwd + '\0';
  for (const char* word : call.command) start.append(word).push_back('\0');
  link.send(Kind::start, start);
}

}  // namespace

int dial(Words words) {
  Call call = read_call(words);
  const int signals = block_signals({SIGTERM, SIGTSTP, SIGCONT, SIGPIPE}, Reading::never_waits);
  const std::array outward = new_pipe();
  const std::array inward = new_pipe();
  const pid_t carrier = start_carrier(call.carrier, outward[0], inward[1]);
  close(outward[0]);
  close(inward[1]);

  Link link{inward[0], outward[1]};
  Mirrors mirrors;
  send_call(call, link, mirrors);
  link.carry(STDIN_FILENO, Kind::input);
  link.deliver(Kind::output, STDOUT_FILENO);
  link.deliver(Kind::errors, STDERR_FILENO);
  std::optional<int> code;
  while ((!code && !link.has_dropped()) || link.is_delivering()) {
    for (const Frame& frame : link.turn(signals)) {
      if (frame.kind == Kind::exit) code = static_cast<int>(std::strtol(frame.bytes.c_str(), nullptr, 10));
      if (frame.kind == Kind::file && !mirrors.receive(frame.bytes))
        std::fputs("cannot keep a file that the sandbox sent\n", stderr);
    }
    for (signalfd_siginfo info{}; read(signals, &info, sizeof info) > 0;) {
      if (info.ssi_signo == SIGPIPE) continue;
      link.send(Kind::signal, info.ssi_signo == SIGTERM ? "end" : info.ssi_signo == SIGTSTP ? "hold" : "go");
    }
    mirrors.keep_up(link);
  }
  kill(-carrier, SIGKILL);
  waitpid(carrier, nullptr, 0);
  if (code) return *code;
  close(open(call.dropped.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  std::fputs("the stream to the sandbox has dropped\n", stderr);
  return own_failure;
}

}  // namespace drudge::relay
