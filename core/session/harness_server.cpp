#include "session/harness_server.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "plugin/harness_calls.hpp"
#include "session/harness_wire.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {
using wire::Word;

void report_crash(int signal) {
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
  Server(HarnessChoice choice, const Fd& replies) : choice_{std::move(choice)}, replies_{replies} {}

  void answer(const wire::Message& request) try {
    if (request.word == Word::start) {
      run_.emplace(Harness{choice_}, json::decode<AgentRequest>(request.body));
      pass_on({});
      return wire::send(replies_, Word::done, json::encode(run_->program()));
    }
    if (request.word == Word::out) read(Channel::out, request.body);
    if (request.word == Word::err) read(Channel::err, request.body);
    if (request.word == Word::poll && run_->polls()) pass_on(run_->poll());
    if (request.word == Word::finish) {
      pass_on(run_->finish(json::decode<int>(request.body)));
      run_.reset();
    }
    wire::send(replies_, Word::done);
  } catch (const std::exception& error) {
    run_.reset();
    wire::send(replies_, Word::failed, full_text(error));
  }

 private:
  void read(Channel channel, std::string_view lines) {
    for (std::size_t end = 0; (end = lines.find('\n')) != std::string_view::npos;
         lines.remove_prefix(end + 1))
      pass_on(run_->read(channel, lines.substr(0, end)));
  }

  // After each call, since the next one may be the last.
  void pass_on(const Strings& events) {
    std::string bytes;
    for (const std::string& event : events) wire::append(bytes, Word::event, event);
    if (!events.empty()) wire::append(bytes, Word::end_of_call);
    HarnessOutput& output = run_->output;
    if (!output.input.empty()) wire::append(bytes, Word::input, std::exchange(output.input, {}));
    if (std::exchange(output.close_input, false)) wire::append(bytes, Word::close_input);
    replies_.write_all(bytes);
  }

  HarnessChoice choice_;
  const Fd& replies_;
  std::optional<HarnessCalls> run_;
};

}  // namespace

int serve_harness(const RunDirectory& directory) {
  for (const int number : {wire::requests, wire::replies}) {
    if (fcntl(number, F_SETFD, FD_CLOEXEC) != 0) throw Invalid{"only a supervisor starts a harness"};
  }
  // It ends when the supervisor hangs up, so that a shutdown is seen there first.
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) std::signal(signal, SIG_IGN);
  // Made before the handler of exit() is set, and so closed after that has run.
  static const Fd replies{wire::replies};
  report_crashes();
  const Fd requests{wire::requests};
  const Plan plan = directory.read_plan();
  for (const auto& entry : select(current_environment(), plan.withheld_variables))
    add_known_secret(entry.second);
  Server server{plan.agent.value().harness, replies};
  wire::Inbox inbox;
  while (const auto request = inbox.take(requests)) server.answer(*request);
  return 0;
}

}  // namespace drudge
