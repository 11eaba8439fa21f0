#include "session/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "session/stages.hpp"
#include "util/log.hpp"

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

class Metering {
 public:
  Metering(fs::path ledger_file, const RunDirectory& directory, const Plan& plan)
      : ledger_file_{std::move(ledger_file)}, directory_{directory}, plan_{plan} {}

  // The events file is the record, so what fails here is made up for at close-out.
  void update() try {
    offset_ = directory_.read_events(offset_, [&](const AgentEvent& event) { digest_.add(event); });
    if (offset_ == stored_) return;
    if (!ledger_) ledger_.emplace(ledger_file_);
    Transaction transaction{*ledger_};
    Session session = get_session(*ledger_, plan_.session);
    meter_session(transaction, session, digest_, offset_);
    if (auto drudger = drudger_occupied_by(*ledger_, plan_.task);
        drudger && digest_.stage > Stage::workspace) {
      drudger->sandbox_health = drudger->workspace_health = Health::usable;
      drudger->checked_at = transaction.time();
      save_drudger(transaction, *drudger);
    }
    transaction.commit();
    stored_ = offset_;
  } catch (const std::exception& error) {
    if (!std::exchange(complained_, true))
      log(LogLevel::warn, "cannot meter the session: " + full_text(error));
  }

 private:
  fs::path ledger_file_;
  const RunDirectory& directory_;
  const Plan& plan_;
  std::optional<Ledger> ledger_;
  Digest digest_;
  std::int64_t offset_ = 0;
  std::int64_t stored_ = 0;
  bool complained_ = false;
};

void watch_inner_half(pid_t inner, const Fd& stop, Metering metering) {
  const Fd ended = watch_process(inner);
  std::optional<Deadline> give_up;
  while (!give_up || !give_up->passed()) {
    std::array<pollfd, 2> watched{{{ended.get(), POLLIN, 0}, {give_up ? -1 : stop.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), Deadline{metering_interval}.milliseconds_left());
    if (watched[0].revents != 0) return;
    if (watched[1].revents != 0) give_up.emplace(time_to_stop);
    if (!give_up) metering.update();
  }
}

void run_inner_half(const fs::path& home, const RunDirectory& directory, const Fd& stop, const Fd& outer) {
  // Apart from the outer half's group, so that one signal to a group cannot kill both.
  setpgid(0, 0);
  become_subreaper();
  try {
    Tree tree{stop, outer};
    const Ending ending = run_stages(directory, PluginPath::standard(home), tree);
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
  const Fd nothing = open_file("/dev/null", O_RDWR);
  const Fd log_file = open_for_appending(directory.supervisor_log());
  pid_ = spawn_internal(site, "supervise", directory.path(),
               {nothing.get(), nothing.get(), log_file.get(), lifelines.lock.fd().get(), lifelines.stop.get(),
                go_.read.get()});
}

void supervise(const fs::path& home, const fs::path& ledger_file, const RunDirectory& directory) {
  const Fd lock = adopt(lock_descriptor);
  const Fd stop = adopt(stop_descriptor);
  const Plan plan = directory.read_plan();
  if (!adopt(go_descriptor).read_some().value_or("").empty()) {
    become_subreaper();
    const pid_t outer = getpid();
    const Fd outer_ended = watch_process(outer);
    const pid_t inner = fork();
    if (inner < 0) throw_system_error("start the supervisor");
    if (inner == 0) {
      run_inner_half(home, directory, stop, outer_ended);
    } else {
      watch_inner_half(inner, stop, {ledger_file, directory, plan});
    }
    end_descendants(500ms);
    if (inner == 0 && getppid() == outer) _exit(0);
  }
  // The lock closes on exec, which is how everyone learns that the Session is over.
  become({own_program(), "internal", "advance", ledger_file, plan.task.text});
}

}  // namespace drudge
