#include "scheduler/workers.hpp"

#include <sys/wait.h>

#include <algorithm>

namespace drudge {

Workers::Workers() { complaints_.read.make_nonblocking(); }

void Workers::send(const Site& site, const Errand& errand) {
  running_[spawn_internal(site, name_of(errand.role), errand.subject,
                          {nowhere, nowhere, complaints_.write.get()})] = errand;
}

std::vector<std::pair<Errand, int>> Workers::reap() {
  std::vector<std::pair<Errand, int>> failed;
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    const auto ended = running_.extract(pid);
    if (ended && status != 0) failed.emplace_back(ended.mapped(), exit_code_of(status));
  }
  return failed;
}

bool Workers::is_running(const Errand& errand) const {
  return std::ranges::any_of(running_, [&](const auto& entry) {
    return entry.second.role == errand.role && entry.second.subject == errand.subject;
  });
}

Strings Workers::take_complaints() {
  while (const auto bytes = complaints_.read.read_some()) unfinished_line_ += *bytes;
  const std::size_t whole = unfinished_line_.rfind('\n') + 1;
  Strings found = lines(std::string_view{unfinished_line_}.substr(0, whole));
  unfinished_line_.erase(0, whole);
  return found;
}

}  // namespace drudge
