#include "session/tree.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "util/linux.hpp"

namespace drudge {
namespace {

constexpr std::uint64_t most_output = 1024 * MiB;
// Long enough for an agent to save its conversation.
constexpr Duration time_to_exit = 2s;
constexpr Duration time_for_leftovers = 500ms;
// More reads than a pipe can hold, so that a background process that never pauses cannot keep a job open.
constexpr int last_reads = 32;

// Also collects the orphans that this subreaper has adopted.
std::optional<int> reap(pid_t child) {
  std::optional<int> code;
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (pid == child) code = exit_code_of(status);
  }
  return code;
}

void feed(Fd& fd, const Tree::Job& job) {
  if (job.input != nullptr && !job.input->empty()) {
    job.input->erase(0, fd ? fd.write_some(*job.input).value_or(std::string::npos) : std::string::npos);
  }
  if (job.input == nullptr || (job.input->empty() && job.input_is_complete())) fd.close();
}

}  // namespace

Tree::Tree(const Fd& stop, const Fd& partner)
    : stop_{stop}, partner_{partner}, signals_{watch_signals({SIGCHLD, SIGTERM, SIGINT, SIGHUP})} {}

bool Tree::hold_still(const std::function<bool()>& decide, int signal) {
  kill(-leader_, signal);
  const bool goes_on = decide();
  // Sent before it runs again, so that it does no more work.
  if (!goes_on) kill(-leader_, SIGTERM);
  let_go();
  return goes_on;
}

// A child whose fork spans both signals is born with only the SIGSTOP, so the SIGCONT is sent again and
// again.
void Tree::let_go() {
  kill(-leader_, SIGCONT);
  let_go_again_ = Deadline{900ms};
}

bool Tree::is_asked_to_stop() const { return stop_.is_readable(); }

void Tree::wait(const Fd& input, bool heed_stop, Deadline deadline) const {
  std::vector<pollfd> watched{{signals_.get(), POLLIN, 0},
                              {partner_.get(), POLLIN, 0},
                              {heed_stop ? stop_.get() : -1, POLLIN, 0},
                              {input.get(), POLLOUT, 0}};
  for (const Output& output : outputs_) watched.push_back({output.fd.get(), POLLIN, 0});
  poll(watched.data(), watched.size(), sooner(deadline, Deadline{1s}).milliseconds_left());
  throw_if_interrupted();
}

void Tree::throw_if_interrupted() const {
  const bool signalled =
      std::ranges::any_of(take_signals(signals_), [](int signal) { return signal != SIGCHLD; });
  if (signalled || partner_.is_readable()) throw Interrupted{};
}

bool Tree::has_output() const {
  return std::ranges::any_of(outputs_, [](const Output& output) { return output.fd.is_readable(); });
}

bool Tree::read_outputs() {
  const std::uint64_t before = bytes_read_;
  outputs_.remove_if([&](const Output& output) {
    const auto piece = output.fd.read_some();
    if (!piece || piece->empty()) return piece.has_value();
    bytes_read_ += piece->size();
    output.sink(*piece);
    return false;
  });
  return bytes_read_ > before;
}

std::optional<Cause> Tree::cause_to_end(const Job& job, bool heard) const {
  if (is_asked_to_stop()) return Cause::stopped;
  if (bytes_read_ > most_output) return Cause::too_much_output;
  if (job.deadline.passed()) return Cause::out_of_time;
  if (!heard && job.first_output.passed()) return Cause::no_output;
  return job.check ? job.check() : std::nullopt;
}

Tree::Exit Tree::run(const Job& job) {
  Pipe in;
  Pipe out;
  Pipe err;
  const pid_t child = spawn(job.program, {in.read.get(), out.write.get(), (job.err ? err : out).write.get()});
  leader_ = child;
  let_go_again_ = {};
  for (Fd* childs_end : {&in.read, &out.write, &err.write}) childs_end->close();
  for (const Fd* our_end : {&in.write, &out.read, &err.read}) our_end->make_nonblocking();
  const auto heard = std::make_shared<bool>(false);
  const auto noticing = [heard](const Sink& sink) {
    return [heard, sink](std::string_view bytes) {
      *heard = true;
      sink(bytes);
    };
  };
  outputs_.push_back({std::move(out.read), noticing(job.out)});
  if (job.err) outputs_.push_back({std::move(err.read), noticing(job.err)});

  const Fd nothing;
  std::optional<Cause> cause;
  std::optional<int> code;
  for (Deadline kill_at; !code; code = reap(child)) {
    feed(in.write, job);
    const bool has_input = job.input != nullptr && !job.input->empty();
    wait(has_input ? in.write : nothing, !cause,
         cause ? kill_at : sooner(job.deadline, *heard ? Deadline{} : job.first_output));
    read_outputs();
    if (job.caught_up && !has_output()) job.caught_up();
    if (let_go_again_.passed()) let_go();
    if (!cause) {
      cause = cause_to_end(job, *heard);
      if (cause) {
        if (job.end_elsewhere) job.end_elsewhere();
        if (*cause != Cause::ceiling) kill(-child, SIGTERM);
        kill_at = Deadline{time_to_exit};
      }
    } else if (kill_at.passed()) {
      kill(-child, SIGKILL);
      kill_at = {};
    }
  }
  for (int reads = 0; reads < last_reads && read_outputs();) ++reads;
  if (job.caught_up) job.caught_up();
  return {cause.value_or(Cause::exited), *code};
}

void Tree::end_all() {
  end_descendants(time_for_leftovers);
  for (int reads = 0; reads < last_reads && read_outputs();) ++reads;
  outputs_.clear();
}

}  // namespace drudge
