// What the tests of the scheduler share.
#pragma once

#include <fstream>

#include "support/world.hpp"
#include "util/linux.hpp"

namespace drudge::testing {

// Settings under which checked work merges by itself. Further keys of [merge] or other tables may follow.
inline const std::string merges_itself = "[[repositories]]\nverify = ['true']\n[merge]\npolicy = 'auto'\n";

// The start of an agent: it notes its Task in the scratch file `started`, and writes a file of its own.
inline const std::string notes_its_start =
    R"(echo "$DRUDGE_TASK_ID" >> "$SCRATCH/started"; echo work > "$DRUDGE_TASK_ID.txt"; echo working; )";

// The Tasks that such agents have noted, in order, separated by spaces.
inline std::string started(const World& world) {
  return join(lines(read_tail(world.scratch() / "started", MiB)), " ");
}

inline void wait_for_starts(const World& world, std::size_t count) {
  wait_until([&] { return split(started(world), ' ').size() >= count; });
}

inline std::string enqueue(const World& world, const std::string& title = "Work", Strings options = {}) {
  options.emplace_back("--queue");
  return world.add(title, options);
}

inline pid_t start_daemon(const World& world) {
  return static_cast<pid_t>(world.ok({"daemon", "start", "--port", "0"}).number("pid"));
}

// A line for an agent's script that prints the event.
inline std::string prints(const std::string& event) { return "echo " + shell_words({event}) + "\n"; }

// The events of the notifications that have been raised, in order.
inline std::string raised(const World& world) {
  return join(lines(world.sql("SELECT event FROM notifications ORDER BY seq")), " ");
}

// What /proc has of a process after its name: its state, its parent, and so on. Nothing once it has gone.
inline Strings stat_of(const std::string& pid) {
  std::string line;
  std::getline(std::ifstream{fmt::format("/proc/{}/stat", pid)}, line);
  return split(trim(std::string_view{line}.substr(line.rfind(')') + 1)), ' ');
}

// A child that is about to become git or an agent still has its parent's arguments. Only a supervisor's inner
// half and harness are forked to stay.
inline bool is_being_spawned(pid_t pid, const std::string& argument) {
  const auto is_forked = [](const Strings& stat) {
    return stat.size() < 7 || (std::stoul(stat[6]) & 0x40U) != 0;
  };
  const Strings stat = stat_of(std::to_string(pid));
  return is_forked(stat) && (argument != "supervise" || stat.size() < 7 || is_forked(stat_of(stat[1])));
}

// The World's processes that run drudge with this argument.
inline std::vector<pid_t> processes_of(const World& world, const std::string& argument) {
  std::vector<pid_t> found = processes_with_variable("SCRATCH", world.scratch().native());
  std::erase_if(found, [&](pid_t pid) {
    if (is_being_spawned(pid, argument)) return true;
    std::string line;
    std::getline(std::ifstream{fmt::format("/proc/{}/cmdline", pid)}, line);
    const Strings words = split(line, '\0');
    return words.empty() || fs::path{words.front()}.filename() != "drudge" || !contains(words, argument);
  });
  return found;
}

}  // namespace drudge::testing
