#include "crash/trap.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "util/linux.hpp"

namespace drudge::testing {

std::string action_of(const std::string& point) { return point.substr(0, point.find(" #")); }

void Trap::set(const Blow& blow) const {
  fs::create_directories(folder_ / "processes");
  write_file(folder_ / "blow", blow.point + "\n" + blow.harm + "\n");
  write_file(trace_file(), "");
}

std::vector<Passed> Trap::trace() const {
  std::vector<Passed> all;
  read_lines(trace_file(), 0, [&](std::string_view line) {
    const Strings fields = split(line, '\t');
    all.push_back({fields.at(0), {fields.begin() + 1, fields.end()}});
  });
  return all;
}

// A link is made whole in one call, so a kill leaves no half of one.
void Trap::enrol(pid_t pid, const std::string& kind) const {
  const fs::path draft = folder_ / fmt::format("enrolling-{}", getpid());
  fs::remove(draft);
  fs::create_symlink(kind, draft);
  fs::rename(draft, folder_ / "processes" / std::to_string(pid));
}

std::string Trap::kind_of(pid_t pid) const {
  std::error_code unknown;
  return fs::read_symlink(folder_ / "processes" / std::to_string(pid), unknown);
}

std::map<pid_t, std::string> Trap::living() const {
  std::map<pid_t, std::string> found;
  for (const auto& entry : fs::directory_iterator{folder_ / "processes"}) {
    const pid_t pid = std::stoi(entry.path().filename());
    std::error_code gone;
    if (fs::read_symlink(fmt::format("/proc/{}/exe", pid), gone) == program_) found[pid] = kind_of(pid);
  }
  return found;
}

std::string Trap::pass(const std::string& action) const {
  const FileLock turn = FileLock::acquire(folder_ / "lock");
  const fs::path tally = folder_ / action;
  open_for_appending(tally).write_all("|");
  const std::uintmax_t number = fs::file_size(tally);
  Strings fields{number == 1 ? action : fmt::format("{} #{}", action, number)};
  std::set<std::string> kinds;
  for (const auto& entry : living()) kinds.insert(entry.second);
  fields.insert(fields.end(), kinds.begin(), kinds.end());
  open_for_appending(trace_file()).write_all(join(fields, "\t") + "\n");

  const Strings blow = lines(read_file(folder_ / "blow"));
  if (blow.at(0) != fields.front()) return {};
  const std::string& what = blow.at(1);
  if (what == harm::orphan || what == harm::failure) {
    write_file(folder_ / "struck", "");
    return what;
  }
  kill_some(what);
  return {};
}

void Trap::kill_some(std::string_view kind) const {
  std::map<pid_t, std::string> victims = living();
  std::erase_if(victims, [&](const auto& entry) { return kind != harm::all && entry.second != kind; });
  if (victims.empty()) return;
  write_file(folder_ / "struck", "");
  const bool dies_too = victims.erase(getpid()) > 0;
  // They are frozen first, so that none sees another die and cleans up.
  for (const int signal : {SIGSTOP, SIGKILL}) {
    for (const auto& entry : victims) kill(entry.first, signal);
  }
  if (dies_too) raise(SIGKILL);
  const auto is_victim = [&](const auto& entry) { return victims.contains(entry.first); };
  while (std::ranges::any_of(living(), is_victim)) poll(nullptr, 0, 1);
}

}  // namespace drudge::testing
