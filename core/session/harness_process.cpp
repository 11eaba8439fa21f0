#include "session/harness_process.hpp"

#include <unistd.h>

#include <csignal>
#include <cstring>

#include "plugin/harness_calls.hpp"
#include "session/harness_server.hpp"
#include "session/tree.hpp"

namespace drudge {
namespace {
using wire::Word;

// Far more than a harness is told that it has, so that a busy machine never counts against it.
constexpr Duration patience = 1min;

}  // namespace

HarnessProcess::HarnessProcess(const RunDirectory& directory, const Plan& plan)
    : plugin_{plan.agent->harness.plugin}, stream_{directory.stream()} {
  Pipe requests;
  Pipe replies;
  const pid_t supervisor = getpid();
  pid_ = fork();
  if (pid_ < 0) throw_system_error("start the harness");
  if (pid_ == 0) serve_harness(plan, supervisor, requests.read, replies.write);
  requests_ = std::move(requests.write);
  replies_ = std::move(replies.read);
}

void HarnessProcess::blame(std::string_view what) {
  failure_ = std::make_exception_ptr(
      OutsideFailure{fmt::format("the agent plugin {} {}", plugin_.name, what),
                     Hint{"the agent's output is kept; to find the line, run: " +
                          shell_words({"drudge", "plugin", "check", plugin_.path, "--recording", stream_})}});
}

void HarnessProcess::ask(Word word, std::string_view body, const Sink& sink) {
  const Replies earlier = take_replies();
  awaits_replies_ = !has_failed();
  try {
    if (awaits_replies_) wire::send(requests_, word, body);
  } catch (const OutsideFailure&) {
    // It has gone, and its last message says why.
    requests_.close();
  }
  for (const Strings& events : earlier.calls) sink(decode_events(events));
}

void HarnessProcess::catch_up(const Sink& sink) {
  for (const Strings& events : take_replies().calls) sink(decode_events(events));
}

HarnessProcess::Replies HarnessProcess::take_replies() {
  Replies replies;
  if (!std::exchange(awaits_replies_, false)) return replies;
  Strings events;
  Deadline deadline{patience};
  for (; const auto message = inbox_.take(replies_, deadline); deadline = Deadline{patience}) {
    switch (message->word) {
      case Word::event: events.emplace_back(message->body); break;
      case Word::end_of_call: replies.calls.push_back(std::exchange(events, {})); break;
      case Word::input: input_ += message->body; break;
      case Word::close_input: close_input_ = true; break;
      case Word::failed:
        failure_ = std::make_exception_ptr(OutsideFailure{std::string{message->body}});
        return replies;
      case Word::crashed: {
        const int signal = static_cast<unsigned char>(message->body.at(0));
        blame(signal == 0 ? "ended its process" : fmt::format("crashed ({})", strsignal(signal)));
        return replies;
      }
      default: replies.last = message->body; return replies;
    }
  }
  if (deadline.passed()) {
    kill(pid_, SIGKILL);
    blame("did not answer within " + format_duration(patience));
  } else {
    failure_ = std::make_exception_ptr(Interrupted{});
  }
  return replies;
}

Program HarnessProcess::start(const AgentRequest& request) {
  input_.clear();
  close_input_ = false;
  ask(Word::start, json::encode(request), {});
  const std::string reply = take_replies().last;
  throw_if_failed();
  // Variables and paths need not be UTF-8, so what the harness has left as it was does not go through JSON.
  const auto sent = json::decode<Environment>(json::encode(request.env));
  auto program = json::decode<Program>(reply);
  std::erase_if(program.env, [&](const auto& entry) {
    return sent.contains(entry.first) && sent.at(entry.first) == entry.second;
  });
  return {program.argv, request.workspace, overlay(request.env, program.env)};
}

void HarnessProcess::read(Channel channel, std::string_view lines, const Sink& sink) {
  ask(channel == Channel::out ? Word::out : Word::err, lines, sink);
}

void HarnessProcess::poll(const Sink& sink) {
  ask(Word::poll, {}, sink);
  catch_up(sink);
}

void HarnessProcess::finish(int exit_code, const Sink& sink) {
  ask(Word::finish, std::to_string(exit_code), sink);
  catch_up(sink);
}

void HarnessProcess::throw_if_failed() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace drudge
