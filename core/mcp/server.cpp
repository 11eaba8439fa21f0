#include "mcp/server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <list>

#include "mcp/protocol.hpp"
#include "util/log.hpp"
#include "util/process.hpp"

namespace drudge::mcp {
namespace {

constexpr std::size_t longest_message = 25 * MiB;
constexpr std::size_t most_calls = 64;

std::string line_of(const json::Object& message) { return json::write(message) + "\n"; }

// The fork's side. It writes progress, and then the answer.
[[noreturn]] void run_call(const Toolbox& toolbox, const ToolCall& call, const Fd& messages) try {
  std::signal(SIGINT, SIG_DFL);
  // Nothing that a plugin reads or prints may touch the protocol.
  dup2(open_file("/dev/null", O_RDONLY).get(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  int count = 0;
  const auto progress = [&](const std::string& text) {
    // The work goes on when the client has gone.
    if (!call.progress_token.is_null()) messages.write_some(line_of(call.progress(++count, text)));
  };
  messages.write_all(line_of(call.answer(toolbox.call(*call.command, call.arguments, progress))));
  _exit(0);
} catch (const std::exception& failure) {
  log(LogLevel::debug, full_text(failure));
  _exit(3);
}

struct Running {
  Request request;
  pid_t pid = 0;
  Fd messages;
  std::string unfinished;
};

class Server {
 public:
  explicit Server(const Toolbox& toolbox) : toolbox_{toolbox} {}

  void run() {
    while (input_ || !running_.empty()) {
      std::vector<pollfd> watched{{input_.get(), POLLIN, 0}};
      for (const Running& call : running_) watched.push_back({call.messages.get(), POLLIN, 0});
      if (poll(watched.data(), watched.size(), -1) < 0 && errno != EINTR)
        throw_system_error("wait for messages");
      auto state = watched.begin();
      running_.remove_if([&](Running& call) { return (++state)->revents != 0 && !relay(call); });
      if (watched.front().revents != 0) read_input();
      take_messages();
      std::erase_if(abandoned_, [](pid_t pid) { return waitpid(pid, nullptr, WNOHANG) != 0; });
    }
  }

 private:
  void send(const json::Object& message) const { output_.write_all(line_of(message)); }

  void read_input() {
    const auto piece = input_.read_some();
    if (!piece) return;
    if (piece->empty()) input_.close();
    // The last message needs no line break.
    for (std::string_view rest = input_ ? std::string_view{*piece} : "\n";;) {
      const std::size_t end = rest.find('\n');
      if (unfinished_.size() <= longest_message) unfinished_ += rest.substr(0, end);
      if (end == std::string_view::npos) return;
      lines_.push_back(std::exchange(unfinished_, {}));
      rest.remove_prefix(end + 1);
    }
  }

  void take_messages() {
    for (; !lines_.empty(); lines_.pop_front()) {
      const Step step = lines_.front().size() > longest_message
                            ? unreadable("the message is over the limit of " + format_size(longest_message))
                            : read_message(toolbox_, lines_.front());
      if (const auto* answer = std::get_if<json::Object>(&step)) send(*answer);
      if (const auto* call = std::get_if<ToolCall>(&step)) start(*call);
      if (const auto* cancellation = std::get_if<Cancellation>(&step)) cancel(cancellation->id);
    }
  }

  void start(const ToolCall& call) try {
    if (running_.size() == most_calls)
      throw Conflict{fmt::format("{} calls are running already", most_calls),
                     Hint{"wait for one, or cancel it"}};
    Pipe pipe;
    const pid_t pid = fork();
    if (pid < 0) throw_system_error("start a process for the call");
    if (pid == 0) {
      running_.clear();
      pipe.read.close();
      input_.close();
      output_.close();
      run_call(toolbox_, call, pipe.write);
    }
    running_.push_back({call, pid, std::move(pipe.read)});
  } catch (const Error& failure) {
    send(call.answer(failed_call(failure)));
  }

  // Hosts cancel when they lose patience. The command goes on to its end unheard, so that none is half done.
  void cancel(const json::Value& id) {
    const auto call =
        std::ranges::find_if(running_, [&](const Running& one) { return one.request.id == id; });
    if (call == running_.end()) return;
    abandoned_.push_back(call->pid);
    running_.erase(call);
  }

  // Passes whole lines on. False once the call has ended.
  bool relay(Running& call) const {
    const auto piece = call.messages.read_some();
    if (!piece) return true;
    call.unfinished += *piece;
    if (contains(*piece, "\n")) {
      const std::size_t whole = call.unfinished.rfind('\n') + 1;
      output_.write_all(std::string_view{call.unfinished}.substr(0, whole));
      call.unfinished.erase(0, whole);
    }
    if (!piece->empty()) return true;
    if (const int code = wait_for(call.pid); code != 0) {
      send(call.request.answer(failed_call(
          OutsideFailure{fmt::format("the call's process ended with exit code {} before it answered", code),
                         Hint{"look at the task before you try again"}})));
    }
    return false;
  }

  const Toolbox& toolbox_;
  Fd input_{fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)};
  Fd output_{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)};
  std::string unfinished_;
  std::list<std::string> lines_;
  std::list<Running> running_;
  std::vector<pid_t> abandoned_;
};

}  // namespace

void serve(const Toolbox& toolbox) { Server{toolbox}.run(); }

}  // namespace drudge::mcp
