#include "session/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "session/metering.hpp"
#include "session/stages.hpp"
#include "util/log.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

// The descriptors that a supervisor is handed, after the standard three.
enum Handed { lock_descriptor = 3, stop_descriptor, go_descriptor };

constexpr Duration metering_interval = 1s;
// The inner half may be inside a long git command when it is asked to stop.
constexpr Duration time_to_stop = 4s;

Fd adopt(Handed number) {
  if (fcntl(number, F_SETFD, FD_CLOEXEC) != 0) throw Invalid{"only drudge itself starts a supervisor"};
  return Fd{number};
}

// With no daemon, nothing else would send a notification before the Session ends. A sender that the end of
// the Session cuts short is made up for then.
void send_notifications(const fs::path& ledger_file) try {
  spawn({{own_program(), "internal", "announce", ledger_file, "-"}, "/", current_environment()},
        {nowhere, nowhere, nowhere});
} catch (const Error& error) {
  log(LogLevel::warn, error.full_text());
}

void watch_inner_half(pid_t inner, const Fd& stop, const Allowance& allowance,
                      const std::function<void()>& meter) {
  const Fd ended = watch_process(inner);
  std::optional<Deadline> give_up;
  while (!give_up || !give_up->passed()) {
    std::array<pollfd, 3> watched{{{ended.get(), POLLIN, 0},
                                   {give_up ? -1 : stop.get(), POLLIN, 0},
                                   {allowance.requests().get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), Deadline{metering_interval}.milliseconds_left());
    if (watched[0].revents != 0) return;
    if (watched[1].revents != 0) give_up.emplace(time_to_stop);
    if (watched[2].revents != 0) allowance.requests().read_some();
    if (!give_up) meter();
  }
}

// False when the launcher has gone without recording the Session. Nothing is read, since both halves ask.
bool wait_for_release(const Fd& go) {
  pollfd watched{go.get(), POLLIN, 0};
  TEMP_FAILURE_RETRY(poll(&watched, 1, -1));
  return (watched.revents & POLLIN) != 0;
}

struct Cues {
  const Fd& go;
  const Fd& stop;
  const Fd& outer_ended;
};

void run_inner_half(const fs::path& home, const RunDirectory& directory, const Plan& plan, const Cues& cues,
                    Allowance& allowance, HarnessProcess& harness) {
  // Apart from the outer half's group, so that one signal to a group cannot kill both.
  setpgid(0, 0);
  become_subreaper();
  try {
    Tree tree{cues.stop, cues.outer_ended};
    const Ending ending =
        run_stages(directory, plan, PluginPath::standard(home), tree, allowance, harness, [&] {
          if (!wait_for_release(cues.go)) throw Interrupted{};
        });
    end_descendants(500ms);
    directory.write_ending(ending);
  } catch (const Interrupted&) {
    log(LogLevel::warn, "the supervisor was interrupted");
  } catch (const std::exception& error) {
    log(LogLevel::error, full_text(error));
  }
}

}  // namespace

WaitingSupervisor::WaitingSupervisor(const Site& site, const RunDirectory& directory,
                                     const Lifelines& lifelines) {
  const Fd log_file = open_for_appending(directory.supervisor_log());
  pid_ = spawn_internal(
      site, "supervise", directory.path(),
      {nowhere, nowhere, log_file.get(), lifelines.lock.fd().get(), lifelines.stop.get(), go_.read.get()});
}

void supervise(const fs::path& home, const fs::path& ledger_file, const RunDirectory& directory) {
  [[maybe_unused]] const Fd lock = adopt(lock_descriptor);
  const Fd stop = adopt(stop_descriptor);
  const Plan plan = directory.read_plan();
  for (const auto& entry : select(current_environment(), plan.withheld_variables))
    add_known_secret(entry.second);
  const Fd go = adopt(go_descriptor);
  become_subreaper();
  // A child of the outer half, since the inner one ends all its descendants before the harness's last call.
  HarnessProcess harness = plan.agent ? HarnessProcess{directory, plan} : HarnessProcess{};
  const pid_t outer = getpid();
  const Fd outer_ended = watch_process(outer);
  Allowance allowance{plan.agent ? plan.agent->allowance : std::nullopt};
  const pid_t inner = fork();
  if (inner < 0) throw_system_error("start the supervisor");
  if (inner == 0) {
    // Its own git commands carry the id too, so that they are found if both halves are killed.
    setenv(session_variable, plan.session.text.c_str(), 1);
    run_inner_half(home, directory, plan, {go, stop, outer_ended}, allowance, harness);
    unsetenv(session_variable);
  }
  harness = {};
  if (inner != 0 && wait_for_release(go)) {
    Metering metering{ledger_file, directory, plan, allowance};
    watch_inner_half(inner, stop, allowance, [&] {
      if (metering.update()) send_notifications(ledger_file);
    });
  }
  end_descendants(500ms);
  if (inner == 0 && getppid() == outer) _exit(0);
  // The lock closes on exec, which is how everyone learns that the Session is over.
  become({own_program(), "internal", "advance", ledger_file, plan.task.text});
}

}  // namespace drudge
