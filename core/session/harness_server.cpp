#include "session/harness_server.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "plugin/harness_calls.hpp"
#include "session/harness_wire.hpp"
#include "session/liveness.hpp"
#include "util/log.hpp"

namespace drudge {
namespace {
using wire::Word;

constexpr unsigned seconds_between_looks = 5;

// The replies that wait for the end of their request, or for a crash.
std::string unsent;

void report_crash(int signal) {
  [[maybe_unused]] const auto passed_on = write(wire::replies, unsent.data(), unsent.size());
  const struct {
    wire::Header header;
    char number;
  } message{{Word::crashed, 1}, static_cast<char>(signal)};
  [[maybe_unused]] const auto written = write(wire::replies, &message, sizeof(wire::Header) + 1);
}

// By this the supervisor tells the harness's own fault from a kill. The signal then takes its usual course.
void report_crashes() {
  static std::array<char, 64 * KiB> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = [](int signal) {
    report_crash(signal);
    raise(signal);
  };
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigaction(signal, &action, nullptr);
  std::atexit([] { report_crash(0); });
}

class Server {
 public:
  Server(HarnessChoice choice, const Fd& replies) : choice_{std::move(choice)}, replies_{replies} {
    try {
      loaded_early_.emplace(choice_);
    } catch (const Error& error) {
      // The first request meets it again, and is answered with it.
      log(LogLevel::debug, error.full_text());
    }
  }

  void answer(const wire::Message& request) try {
    if (request.word == Word::start) {
      run_.emplace(Harness{choice_}, json::decode<AgentRequest>(request.body));
      pass_on({});
      return end_with(Word::done, json::encode(run_->program()));
    }
    if (request.word == Word::out) read(Channel::out, request.body);
    if (request.word == Word::err) read(Channel::err, request.body);
    if (request.word == Word::poll && run_->polls()) pass_on(run_->poll());
    if (request.word == Word::finish) {
      pass_on(run_->finish(json::decode<int>(request.body)));
      run_.reset();
    }
    end_with(Word::done);
  } catch (const std::exception& error) {
    run_.reset();
    end_with(Word::failed, full_text(error));
  }

 private:
  void read(Channel channel, std::string_view lines) {
    for (std::size_t end = 0; (end = lines.find('\n')) != std::string_view::npos;
         lines.remove_prefix(end + 1))
      pass_on(run_->read(channel, lines.substr(0, end)));
  }

  void end_with(Word word, std::string_view body = {}) {
    wire::append(unsent, word, body);
    replies_.write_all(std::exchange(unsent, {}));
  }

  void pass_on(const Strings& events) {
    for (const std::string& event : events) wire::append(unsent, Word::event, event);
    if (!events.empty()) wire::append(unsent, Word::end_of_call);
    HarnessOutput& output = run_->output;
    if (!output.input.empty()) wire::append(unsent, Word::input, std::exchange(output.input, {}));
    if (std::exchange(output.close_input, false)) wire::append(unsent, Word::close_input);
  }

  HarnessChoice choice_;
  const Fd& replies_;
  // While the supervisor prepares the workspace.
  std::optional<Harness> loaded_early_;
  std::optional<HarnessCalls> run_;
};

// A call that hangs would never see that the supervisor has gone, and no search finds a fork by its
// variables.
void leave_at_alarm_if_orphaned(pid_t supervisor) {
  static const pid_t parent = supervisor;
  std::signal(SIGALRM, [](int) {
    if (getppid() != parent) _exit(1);
    alarm(seconds_between_looks);
  });
}

}  // namespace

void serve_harness(const Plan& plan, pid_t supervisor, const Fd& from, const Fd& to) try {
  setsid();
  // The supervisor's own descriptors are below both pipes, so neither is written over.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  dup3(from.get(), wire::requests, O_CLOEXEC);
  dup3(to.get(), wire::replies, O_CLOEXEC);
  closefrom(wire::replies + 1);
  setenv(session_variable, plan.session.text.c_str(), 1);
  // It ends when the supervisor hangs up, so that a shutdown is seen there first.
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) std::signal(signal, SIG_IGN);
  leave_at_alarm_if_orphaned(supervisor);
  report_crashes();
  const Fd requests{wire::requests};
  const Fd replies{wire::replies};
  alarm(seconds_between_looks);
  Server server{plan.agent.value().harness, replies};
  alarm(0);
  wire::Inbox inbox;
  while (const auto request = inbox.take(requests)) {
    alarm(seconds_between_looks);
    server.answer(*request);
    alarm(0);
  }
  _exit(0);
} catch (const std::exception& error) {
  log(LogLevel::error, full_text(error));
  _exit(1);
}

}  // namespace drudge
