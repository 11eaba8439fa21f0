#include "pipeline/notify.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "config/load.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/notifiers.hpp"
#include "session/daemon_record.hpp"
#include "util/log.hpp"
#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr Duration give_up_after = 24h;
constexpr Duration longest_back_off = 15min;
// A sender leaves any longer wait to the daemon, or to the next command.
constexpr Duration longest_wait = 32s;
// How soon the daemon looks again while a sender should be at work, in case it has died.
constexpr Duration look_again = 5s;

Duration back_off(int failures) {
  return std::min<Duration>(1s * (1 << std::min(failures, 10)), longest_back_off);
}

bool is_near(std::optional<Instant> due) { return due && *due <= now() + longest_wait; }

fs::path sender_lock(const Ledger& ledger, const std::string& notifier) {
  return ledger.lock_file("notify-" + notifier);
}

// Unlike the time of modification, this also moves when an older file is put in its place.
Instant changed_at(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return now();
  return Instant{std::chrono::seconds{status.st_ctim.tv_sec} +
                 std::chrono::floor<Duration>(std::chrono::nanoseconds{status.st_ctim.tv_nsec})};
}

Fd open_log(const fs::path& home) {
  const fs::path file = home / "logs" / "notify.log";
  make_private_directory(file.parent_path());
  std::error_code missing;
  if (fs::file_size(file, missing) > MiB && !missing) fs::rename(file, file.string() + ".1", missing);
  return open_for_appending(file);
}

std::optional<std::string> link_to(const Ledger& ledger, const std::optional<TaskId>& id) {
  static const Pattern url{R"((?i)^https?://\S+$)"};
  const auto task = id ? find_task(ledger, *id) : std::nullopt;
  if (!task) return std::nullopt;
  if (url.found_in(task->ticket)) return mask_secrets(task->ticket);
  const auto address = find_daemon(ledger).value_or(DaemonRecord{}).url;
  if (!address) return std::nullopt;
  return fmt::format("{}{}#/task/{}", *address, address->ends_with('/') ? "" : "/", task->id);
}

void record(Ledger& ledger, const Delivery& delivery) {
  Transaction transaction{ledger};
  save_delivery(transaction, delivery);
  transaction.commit();
}

// A try counts as failed from its start, so that one which kills its sender is also followed by a back-off.
void begin_try(Ledger& ledger, Delivery& delivery) {
  delivery.tried_at = now();
  delivery.retry_at = delivery.tried_at + back_off(++delivery.failures);
  record(ledger, delivery);
}

void fail_try(Ledger& ledger, Delivery& delivery, const std::exception& failure) {
  delivery.retry_at = now() + back_off(delivery.failures);
  delivery.error = mask_secrets(full_text(failure));
  log(LogLevel::warn, "cannot notify: " + delivery.error);
  record(ledger, delivery);
}

void send_first(Site& site, const Settings& machine, const NotifyTable& table, NotifierQueue queue) {
  Delivery& delivery = queue.delivery;
  const RaisedNotification next = get_notification(site.ledger, queue.backlog.first_seq);
  delivery.seq = queue.backlog.first_seq - 1;
  if (next.created >= queue.configured_at) delivery.events = table.events;
  begin_try(site.ledger, delivery);
  try {
    load_env_file(machine);
    const Notifier notifier = choose_notifier(site.home, machine, table);
    const bool is_repeat = notifier.is_for_people() && next.event != Occasion::needs_human &&
                           contains(table.events, name_of(Occasion::needs_human)) &&
                           has_twin(site.ledger, next, Occasion::needs_human);
    if (!is_repeat) notifier.send({next, next.created, link_to(site.ledger, next.task_id)}, table.timeout);
  } catch (const std::exception& failure) {
    return fail_try(site.ledger, delivery, failure);
  }
  record(site.ledger, {.notifier = table.id,
                       .seq = queue.backlog.first_seq,
                       .events = delivery.events,
                       .tried_at = delivery.tried_at});
}

// A daemon that holds the last good settings would otherwise start one sender after another.
std::optional<Settings> settings_or_back_off(Site& site, const std::string& notifier,
                                             std::optional<FileLock>& lock) try {
  return load_machine_settings(site.home);
} catch (const Error& failure) {
  if (!lock) lock = FileLock::try_acquire(sender_lock(site.ledger, notifier));
  if (!lock) return std::nullopt;
  Delivery delivery = delivery_of(site.ledger, notifier);
  begin_try(site.ledger, delivery);
  fail_try(site.ledger, delivery, failure);
  return std::nullopt;
}

}  // namespace

NotifierQueue queue_of(const Ledger& ledger, const fs::path& home, const NotifyTable& table) {
  const Snapshot snapshot{ledger};
  NotifierQueue queue{.delivery = delivery_of(ledger, table.id),
                      .configured_at = changed_at(machine_settings_file(home))};
  const Instant time = now();
  queue.backlog =
      backlog_of(ledger, queue.delivery, {table.events, queue.configured_at, time - give_up_after});
  if (queue.backlog.count == 0) return queue;
  // A new notification is worth one more try, and so are settings that may have been corrected.
  const auto is_news = [&](Instant moment) { return moment > queue.delivery.tried_at && moment <= time; };
  queue.due = is_news(queue.backlog.last_raised) || is_news(queue.configured_at)
                  ? time
                  : queue.delivery.retry_at.value_or(time);
  return queue;
}

void deliver_soon(Site& site, const Settings& machine) try {
  for (const NotifyTable& table : notify_tables(machine)) {
    const auto due = queue_of(site.ledger, site.home, table).due;
    if (!is_near(due) || FileLock::is_held(sender_lock(site.ledger, table.id))) continue;
    spawn_internal(site, "notify", table.id, {nowhere, nowhere, open_log(site.home).get()});
  }
} catch (const std::exception& failure) {
  log(LogLevel::warn, "cannot start sending notifications: " + full_text(failure));
}

std::optional<Instant> next_delivery(const Ledger& ledger, const Settings& machine) {
  std::optional<Instant> soonest;
  for (const NotifyTable& table : notify_tables(machine)) {
    const auto due = queue_of(ledger, find_home(), table).due;
    if (!due) continue;
    const Instant time = now();
    const Instant next = *due > time ? *due : time + look_again;
    soonest = std::min(next, soonest.value_or(next));
  }
  return soonest;
}

void deliver(Site& site, const std::string& notifier) {
  std::optional<FileLock> lock;
  while (const auto machine = settings_or_back_off(site, notifier, lock)) {
    const std::vector<NotifyTable> tables = notify_tables(*machine);
    const auto table = std::ranges::find(tables, notifier, &NotifyTable::id);
    const NotifierQueue queue =
        table != tables.end() ? queue_of(site.ledger, site.home, *table) : NotifierQueue{};
    if (!is_near(queue.due)) {
      if (!lock) return;
      // Whoever raised a notification just now saw the lock and started no sender, so it looks once more.
      lock.reset();
    } else if (!lock) {
      lock = FileLock::try_acquire(sender_lock(site.ledger, notifier));
      if (!lock) return;
    } else if (*queue.due > now()) {
      std::this_thread::sleep_for(std::min<Duration>(*queue.due - now(), 1s));
    } else {
      send_first(site, *machine, *table, queue);
    }
  }
}

}  // namespace drudge
