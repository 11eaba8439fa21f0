#include "scheduler/scheduler.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <csignal>
#include <list>

#include "ledger/latches.hpp"
#include "ledger/listing.hpp"
#include "ledger/notifications.hpp"
#include "ledger/sessions.hpp"
#include "ledger/spending.hpp"
#include "pipeline/forge/sync.hpp"
#include "pipeline/leases.hpp"
#include "pipeline/notify.hpp"
#include "scheduler/agenda.hpp"
#include "scheduler/live_settings.hpp"
#include "scheduler/narration.hpp"

namespace drudge {
namespace {

// The system reports that a lock's file was closed just before it lets go of the lock.
constexpr Duration second_look = 50ms;
constexpr Duration time_after_an_error = 2s;
constexpr int events_in_a_batch = 200;

bool is_awaited_lock(const std::string& name) {
  return name.starts_with("task-") || name.starts_with("session-") || name.starts_with("drudger-") ||
         name.starts_with("notify-") || name.starts_with("hooks-");
}

}  // namespace

class Scheduler::State {
 public:
  State(Site& site, SchedulerOptions options)
      : site_{site},
        options_{std::move(options)},
        seat_{site.ledger},
        log_{site},
        settings_{site, watch_},
        narrated_{last_event(site.ledger)} {
    watch_.watch_saves(site.ledger.writers_lock().parent_path());
  }

  boost::asio::io_context& loop() { return loop_; }
  const Settings& machine_settings() const { return settings_.machine(); }

  DaemonRecord announce(DaemonRecord record) {
    record.pid = getpid();
    record.version = DRUDGE_VERSION;
    record.started_at = now();
    seat_.announce(record);
    say(LogLevel::info, fmt::format("the scheduler has started (pid {}){}", record.pid,
                                    record.url ? ", at " + *record.url : ""));
    return record;
  }

  SchedulerEnd run() {
    on_readable(watch_.fd(), [this] { return take_saves(); });
    on_readable(signals_, [this] { return take_signals(); });
    on_readable(seat_.requests(), [this] { return take_requests(); });
    on_readable(workers_.complaints(), [this] { return take_complaints(); });
    on_readable(alarm_.fd(), [this] { return alarm_.fd().read_some().has_value(); });
    poll_soon(site_.ledger, [](const Poll&) { return true; });
    look();
    loop_.run();
    take_complaints();
    say(LogLevel::info, fmt::format("the scheduler has ended ({})", name_of(*end_)));
    return *end_;
  }

 private:
  using Descriptor = boost::asio::posix::stream_descriptor;

  // `take` empties the descriptor, and says whether that calls for a look.
  void on_readable(const Fd& fd, std::function<bool()> take) {
    await(descriptors_.emplace_back(loop_, fcntl(fd.get(), F_DUPFD_CLOEXEC, 0)), std::move(take));
  }

  void await(Descriptor& descriptor, std::function<bool()> take) {
    descriptor.async_wait(Descriptor::wait_read,
                          [this, &descriptor, take = std::move(take)](const auto& error) {
                            if (error) return;
                            await(descriptor, take);
                            if (take()) look();
                          });
  }

  void tell(LogLine line) {
    log_.write(line);
    if (options_.observer) options_.observer(line);
  }

  void say(LogLevel level, std::string message) { tell({level, "scheduler", std::move(message)}); }

  void end(SchedulerEnd how) {
    end_ = how;
    loop_.stop();
  }

  bool take_saves() {
    bool matters = false;
    for (std::string& name : watch_.take_names()) {
      if (is_awaited_lock(name)) look_again_at_ = now() + second_look;
      matters = matters || name == "writers" || is_awaited_lock(name) || settings_.concerns(name);
      if (settings_.concerns(name)) saved_.push_back(std::move(name));
    }
    return matters;
  }

  bool take_signals() {
    if (std::ranges::count(drudge::take_signals(signals_), SIGTERM) > 0) end(SchedulerEnd::stopped);
    for (const auto& [errand, code] : workers_.reap()) {
      pacer_.failed(errand.key());
      say(LogLevel::error, fmt::format("the worker for `{}` ended with code {}", errand.key(), code));
    }
    return !end_;
  }

  bool take_requests() {
    for (const char request : seat_.requests().read_some().value_or("")) {
      if (request == static_cast<char>(DaemonRequest::stop)) end(SchedulerEnd::stopped);
      if (request == static_cast<char>(DaemonRequest::drain) && !std::exchange(is_draining_, true)) {
        say(LogLevel::info, "the scheduler starts nothing more, and ends once no task is under way");
      }
    }
    return !end_;
  }

  // Each is "TIME LEVEL: MESSAGE", unless a plugin or the system wrote it.
  bool take_complaints() {
    for (const std::string& line : workers_.take_complaints()) {
      const std::size_t space = line.find(' ');
      const std::size_t colon = line.find(": ");
      const auto level = space < colon && colon != std::string::npos
                             ? parse_enum<LogLevel>(line.substr(space, colon - space))
                             : std::nullopt;
      say(level.value_or(LogLevel::warn), level ? line.substr(colon + 2) : line);
    }
    return false;
  }

  void look() try {
    if (!site_.ledger.is_current()) {
      say(LogLevel::error, "a newer drudge has migrated the ledger; start the scheduler again");
      return end(SchedulerEnd::stopped);
    }
    const Instant time = now();
    reload_settings();
    if (const auto lease_end = next_lease_end(site_.ledger); lease_end && *lease_end <= time)
      expire_leases(site_.ledger);
    const bool is_late = options_.until && *options_.until <= time;
    Agenda agenda =
        make_agenda({site_.ledger, settings_.projects(), workers_, turns_,
                     settings_.machine().ceilings.drudgers, options_.only, !is_draining_ && !is_late, time},
                    pacer_);
    for (const Errand& errand : agenda.errands) send(errand, time);
    narrate_events();
    for (const std::string& trouble : agenda.forge_troubles) {
      if (!contains(forge_troubles_, trouble)) say(LogLevel::warn, trouble);
    }
    forge_troubles_ = agenda.forge_troubles;
    const bool is_idle = !agenda.is_busy && agenda.errands.empty() && !waits_for(agenda);
    announce_changes(agenda, is_idle && !is_draining_ && !is_late);
    deliver_soon(site_, settings_.machine());
    agenda.wake_by(next_delivery(site_.ledger, settings_.machine()));
    if (is_idle && (is_draining_ || is_late || options_.ends_when_idle)) {
      return end(is_draining_ ? SchedulerEnd::drained : is_late ? SchedulerEnd::until : SchedulerEnd::idle);
    }
    if (!is_late) agenda.wake_by(options_.until);
    if (look_again_at_ > time) agenda.wake_by(look_again_at_);
    agenda.wake_by(next_lease_end(site_.ledger));
    alarm_.set(agenda.wake_at);
    failures_ = 0;
  } catch (const std::exception& error) {
    // A daemon outlasts a full disk; a person who is watching gets the error.
    if (options_.ends_when_idle && failures_ >= 3) throw;
    if (failures_++ == 0) say(LogLevel::error, full_text(error));
    alarm_.set(now() + time_after_an_error);
  }

  void send(const Errand& errand, Instant time) {
    say(LogLevel::debug, "sending a worker to " + errand.key());
    pacer_.tried(errand.key(), time);
    if (errand.role == Role::start) turns_[errand.project] = ++turn_;
    workers_.send(site_, errand);
  }

  void reload_settings() {
    const bool was_saved = !saved_.empty();
    const LiveSettings::Changes changes = settings_.refresh(std::exchange(saved_, {}));
    for (const std::string& error : changes.errors)
      say(LogLevel::error, error + "; the last good settings stay, if there are any");
    if (was_saved && changes.errors.empty()) say(LogLevel::info, "the settings were read again");
    for (const ProjectRecord& project : changes.read)
      workers_.send(site_, {Role::check, project.name, project.id});
    if (was_saved) poll_soon(site_.ledger, [](const Poll&) { return true; });
    if (!changes.new_secrets) return;
    Transaction transaction{site_.ledger};
    for (const Latch& latch : list_latches(site_.ledger)) {
      if (latch.needs_person()) remove_latch(transaction, latch.harness, "env_file");
    }
    transaction.commit();
  }

  void narrate_events() {
    for (bool more = true; more;) {
      const std::vector<Event> events = events_after(site_.ledger, narrated_, events_in_a_batch);
      for (const Event& event : events) tell(narrate(event));
      if (!events.empty()) narrated_ = events.back().seq;
      more = std::ssize(events) == events_in_a_batch;
    }
  }

  // A vendor's limit is waited out. The next day's money, or a login, only within the time that a person has
  // given.
  bool waits_for(const Agenda& agenda) {
    const bool is_in_time =
        agenda.next_to_go && options_.until && *agenda.next_to_go->ends_at < *options_.until;
    const std::optional<Obstacle>& obstacle = is_in_time ? agenda.next_to_go : agenda.awaited;
    const std::string words = obstacle ? obstacle->reason : "";
    if (words != std::exchange(awaited_, words) && obstacle) say(LogLevel::info, "waiting: " + words);
    return obstacle.has_value();
  }

  void announce_changes(const Agenda& agenda, bool has_run_dry) {
    for (const ProjectId project : agenda.out_of_money) {
      for (const CeilingUse& use : ceiling_uses(
               site_.ledger, project, settings_.projects().at(project).settings.cost_ceilings(), now())) {
        if (!use.is_reached() || was_raised(site_.ledger, notification_key(project, use))) continue;
        Transaction transaction{site_.ledger};
        announce_reached(transaction, project, use);
        transaction.commit();
      }
    }
    if (!has_run_dry || !agenda.out_of_money.empty() || is_paused(site_.ledger) ||
        std::exchange(turn_when_dry_, turn_) == turn_)
      return;
    Strings counts;
    for (const auto& [status, count] : count_tasks(site_.ledger, options_.only))
      counts.push_back(fmt::format("{} {}", count, status));
    Transaction transaction{site_.ledger};
    raise(transaction,
          {Occasion::queue_empty, fmt::format("queue_empty:{}", last_event(site_.ledger)),
           fmt::format("Nothing is left that can go on without you.\nTasks: {}\nNext: drudge status",
                       join(counts, ", "))});
    transaction.commit();
  }

  Site& site_;
  SchedulerOptions options_;
  // Before the seat is taken, so that whoever sees the scheduler can end it in good order.
  Fd signals_ = watch_signals({SIGCHLD, SIGTERM});
  DaemonSeat seat_;
  LogFile log_;
  FileWatch watch_;
  LiveSettings settings_;
  Alarm alarm_;
  Workers workers_;
  Pacer pacer_;
  boost::asio::io_context loop_{1};
  std::list<Descriptor> descriptors_;

  Strings saved_;
  std::map<ProjectId, std::int64_t> turns_;
  std::int64_t turn_ = 0;
  std::int64_t turn_when_dry_ = 0;
  std::int64_t narrated_;
  std::string awaited_;
  Strings forge_troubles_;
  Instant look_again_at_;
  int failures_ = 0;
  bool is_draining_ = false;
  std::optional<SchedulerEnd> end_;
};

Scheduler::Scheduler(Site& site, SchedulerOptions options)
    : state_{std::make_unique<State>(site, std::move(options))} {}
Scheduler::~Scheduler() = default;

boost::asio::io_context& Scheduler::loop() { return state_->loop(); }
const Settings& Scheduler::machine_settings() const { return state_->machine_settings(); }
DaemonRecord Scheduler::announce(DaemonRecord record) { return state_->announce(std::move(record)); }
SchedulerEnd Scheduler::run() { return state_->run(); }

}  // namespace drudge
