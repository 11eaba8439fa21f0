// tray
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/menu.hpp"
#include "commands/needs.hpp"
#include "ledger/events.hpp"
#include "ledger/latches.hpp"
#include "ledger/listing.hpp"
#include "session/daemon_record.hpp"
#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr int most_of_each = 10;

struct Tray {
  MenuApp app = MenuApp::swiftbar;
  std::string url;
  std::string headers;
};
BOOST_DESCRIBE_STRUCT(Tray, (), (app, url, headers))

// Where the menu's clicks lead, as seen from the machine that shows it.
struct Clicks {
  std::string url;
  // Takes a command's name after it, or else after the url. Empty when the menu can run nothing.
  Strings program;
  bool calls_api = false;

  std::string page_of(const TaskId& task) const {
    return url.empty() ? "" : fmt::format("{}/#/task/{}", url, task);
  }
  Strings running(const std::string& command) const {
    Strings argv = program;
    argv.push_back(calls_api ? fmt::format("{}/api/{}", url, command) : command);
    return argv;
  }
};

Clicks clicks_for(Context& context, const Tray& given, const std::optional<DaemonRecord>& daemon) {
  static const Pattern address{R"(^https?://[^\s?#@]+$)"};
  if (!given.url.empty() && !address.found_in(given.url))
    throw Invalid{fmt::format("the url must be like http://host:3737, not {}", clip(given.url, 80))};
  Clicks clicks{given.url.empty() && daemon ? daemon->url.value_or("") : given.url};
  if (clicks.url.ends_with('/')) clicks.url.pop_back();
  if (!given.headers.empty()) {
    if (clicks.url.empty()) throw Invalid{"--headers needs the daemon's address", Hint{"add --url"}};
    clicks.program = {"/usr/bin/curl", "-fsS", "-X", "POST", "-H", "@" + given.headers};
    clicks.calls_api = true;
  } else if (!context.caller().remote) {
    // A menu-bar program has none of the user's variables.
    clicks.program = {"/usr/bin/env", "DRUDGE_HOME=" + context.home().string(), own_program(), "--db",
                      context.ledger_file()};
  }
  return clicks;
}

struct Glance {
  std::vector<Need> needs;
  Strings logins;
  std::vector<TaskLine> in_progress;
  std::map<std::string, std::int64_t> counts;
  Hold hold = Hold::none;
  std::optional<DaemonRecord> daemon;
  std::int64_t unlisted = 0;

  std::int64_t count(Status status) const {
    return counts.contains(name_of(status)) ? counts.at(name_of(status)) : 0;
  }
  std::int64_t waiting() const { return std::ssize(needs) + std::ssize(logins) + unlisted; }
};

Glance glance_at(const Ledger& ledger) {
  const Snapshot snapshot{ledger};
  Glance glance{find_needs(ledger, {}, most_of_each),
                {},
                list_tasks(ledger, {.status = Status::in_progress, .limit = most_of_each}),
                count_tasks(ledger, {}),
                current_hold(ledger),
                find_daemon(ledger)};
  for (const Status status : {Status::blocked, Status::review})
    glance.unlisted += unlisted_needs(ledger, {}, status, most_of_each);
  for (const Latch& latch : list_latches(ledger)) {
    if (latch.holds(now()) && latch.needs_person()) glance.logins.push_back(latch.in_words());
  }
  return glance;
}

std::string headline(const Glance& glance) {
  Strings parts;
  if (glance.hold != Hold::none) parts.emplace_back(glance.hold == Hold::drain ? "draining" : "paused");
  for (const auto& [sign, count] : {std::pair{"⚠", glance.waiting()},
                                    {"▶", glance.count(Status::in_progress)},
                                    {"≡", glance.count(Status::ready)}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", sign, count));
  }
  return parts.empty() ? "drudge" : join(parts, " · ");
}

std::string task_text(const TaskId& id, const std::optional<Phase>& phase, const std::string& title) {
  return mask_secrets(
      fmt::format("{} · {} · {}", id, phase ? replace_all(name_of(*phase), "_", " ") : "", title));
}

void add_tasks(Menu& menu, const Glance& glance, const Clicks& clicks) {
  menu.add({glance.waiting() == 0 ? "Nothing needs you" : "Needs you"});
  for (const std::string& login : glance.logins) menu.add({mask_secrets(login), clicks.url});
  for (const Need& need : glance.needs) {
    menu.add({task_text(need.id, need.phase, need.title), clicks.page_of(need.id)});
    for (const std::string& text : {first_line(need.reason), need.next}) {
      if (!trim(text).empty())
        menu.add({.text = mask_secrets(text), .link = clicks.page_of(need.id), .is_nested = true});
    }
  }
  if (glance.unlisted > 0) menu.add({fmt::format("and {} more", glance.unlisted), clicks.url});
  menu.separate();
  menu.add({fmt::format("{} in progress, {} queued", glance.count(Status::in_progress),
                        glance.count(Status::ready))});
  for (const TaskLine& task : glance.in_progress)
    menu.add({task_text(task.id, task.phase, task.title), clicks.page_of(task.id)});
}

void add_actions(Menu& menu, const Glance& glance, const Clicks& clicks) {
  if (clicks.program.empty()) {
    menu.add({"To pause and drain from here, add headers=FILE to the address"});
  } else {
    if (glance.hold != Hold::none) menu.add({.text = "Unpause", .argv = clicks.running("unpause")});
    if (glance.hold != Hold::pause) menu.add({.text = "Pause", .argv = clicks.running("pause")});
    if (glance.hold != Hold::drain) menu.add({.text = "Drain", .argv = clicks.running("drain")});
  }
  if (!glance.daemon) menu.add({"The scheduler is not running"});
  if (!clicks.url.empty()) menu.add({"Open the dashboard", clicks.url});
}

Content tray(Context& context, const Tray& given) {
  const Glance glance = glance_at(context.current_site().ledger);
  const Clicks clicks = clicks_for(context, given, glance.daemon);
  Menu menu{given.app};
  menu.add({headline(glance)});
  menu.separate();
  add_tasks(menu, glance, clicks);
  menu.separate();
  add_actions(menu, glance, clicks);
  return {menu.text()};
}

}  // namespace

void add_tray(Commands& commands) {
  commands.push_back(despite_bad_settings(define(
      {"tray",
       "Print a menu for SwiftBar, xbar or Argos: counts, what needs you, and pause and drain",
       Effects::reads,
       {{"app", "swiftbar, the default, xbar or argos"},
        {"url", "The daemon's address, as the machine with the menu reaches it"},
        {"headers", "A file on that machine with the Authorization header; the actions then call the API"}}},
      tray)));
}

}  // namespace drudge
